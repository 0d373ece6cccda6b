# frozen_string_literal: true

# `rbsight record` may have loaded its own copy before the program asks for the one in its Gemfile.
return if defined?(Rbsight) && Rbsight.const_defined?(:Native, false)

require_relative "rbsight/version"
require_relative "rbsight/recording/errors"
require_relative "rbsight/recording/extension"
require_relative "rbsight/recording/probes"
require_relative "rbsight/recording/options"
require_relative "rbsight/recording/outside_trap"

# A profiler for CRuby. Only what a recording needs is loaded here, as this runs inside the profiled program.
# Rbsight.label is defined by the extension.
module Rbsight
  autoload :Profile, File.join(__dir__, "rbsight/profile")
  autoload :CallSite, File.join(__dir__, "rbsight/call_sites/call_site")
  autoload :Integrations, File.join(__dir__, "rbsight/integrations/integrations")
  autoload :Rack, File.join(__dir__, "rbsight/integrations/rack")

  # All that loads inside the profiled program to record and save. It must load no gem.
  module Recording
    autoload :Suggestion, File.join(__dir__, "rbsight/recording/suggestion")
  end

  # Call sites and their inline caches, live or recorded.
  module CallSites
    autoload :SiteFinder, File.join(__dir__, "rbsight/call_sites/site_finder")
    autoload :MissCosts, File.join(__dir__, "rbsight/call_sites/miss_costs")
  end

  # Each folder has one private namespace. That of profile/ is Model, as Profile is the public class.
  module Model; end
  module Analysis; end
  module Report; end
  module Diff; end
  module Attach; end
  module Pyroscope; end
  Column = Native::Column
  private_constant :Native, :Column, :Recording, :CallSites, :Model, :Analysis, :Report, :Diff, :Attach, :Pyroscope,
                   :Integrations

  class << self
    # Records the block, and every other thread while it runs.
    def profile(**options, &block)
      raise ArgumentError, "Rbsight.profile needs a block; Rbsight.start records without one" unless block

      to_profile(Native.profile(prepare(options), &block))
    ensure
      Native.resume_outer
    end

    def start(**options)
      Native.start(prepare(options))
    rescue StandardError
      Native.resume_outer
      raise
    end

    def stop
      to_profile(Native.stop)
    ensure
      Native.resume_outer
    end

    def pause = Native.pause
    def resume = Native.resume
    def recording? = Native.recording?
    def paused? = Native.paused?

    # The call sites of a method, proc, instruction sequence, class or module, with their caches as they are now.
    def call_sites(code) = Recording::OutsideTrap.run { CallSites::SiteFinder.new.find(code) }

    private

    # A recording of the whole process is suspended first, so that its hooks are not in the costs that sites mode times.
    def prepare(options)
      parsed = Recording::OutsideTrap.run { Recording::Options.new(**options) }
      Native.suspend_outer
      jit = Recording::Options.jit
      if parsed.disables_jit? && jit && !recording? && !@warned_of_jit
        @warned_of_jit = true
        warn "rbsight: #{parsed.subject} turns #{jit} off for the rest of this process; sampling leaves it on"
      end
      Recording::OutsideTrap.run { parsed.to_native }
    end

    def to_profile(document) = Recording::OutsideTrap.run { Profile.from_document(document) }
  end
end
