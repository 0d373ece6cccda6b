# frozen_string_literal: true

require_relative "../ruby_prof"

module RubyProf
  # Profiles the rest of the process, with the at_exit blocks that it registers from now on.
  module UntilExit
    # A forked child inherits the block, and must not write over its parent's report.
    def self.start(profile)
      pid = Process.pid
      at_exit { yield profile if stopped?(profile, pid) }
      profile.start
    end

    def self.stopped?(profile, pid) = profile.running? && profile.stop && Process.pid == pid
    private_class_method :stopped?
  end
  private_constant :UntilExit
end
