# frozen_string_literal: true

# `rbsight record` may have loaded its own copy before the program asks for the one in its Gemfile.
return if defined?(Rbsight) && Rbsight.const_defined?(:Native, false)

require_relative "rbsight/version"
require_relative "rbsight/errors"
require_relative "rbsight/extension"
require_relative "rbsight/probes"
require_relative "rbsight/options"
require_relative "rbsight/outside_trap"

# A profiler for CRuby. Only what a recording needs is loaded here, as this runs inside the profiled program.
# Rbsight.label is defined by the extension.
module Rbsight
  autoload :Profile, File.join(__dir__, "rbsight/profile")
  autoload :Suggestion, File.join(__dir__, "rbsight/suggestion")
  autoload :CallSite, File.join(__dir__, "rbsight/call_site")
  autoload :SiteFinder, File.join(__dir__, "rbsight/site_finder")
  autoload :MissCosts, File.join(__dir__, "rbsight/miss_costs")
  autoload :Integrations, File.join(__dir__, "rbsight/integrations")
  autoload :Rack, File.join(__dir__, "rbsight/integrations/rack")
  private_constant :Native, :Integrations, :Suggestion, :SiteFinder, :MissCosts

  class << self
    # Records the block, and every other thread while it runs.
    def profile(**options, &block)
      raise ArgumentError, "Rbsight.profile needs a block; Rbsight.start records without one" unless block

      to_profile(Native.profile(prepare(options), &block))
    ensure
      Native.hand_back
    end

    def start(**options)
      Native.start(prepare(options))
    rescue StandardError
      Native.hand_back
      raise
    end

    def stop
      to_profile(Native.stop)
    ensure
      Native.hand_back
    end

    def pause = Native.pause
    def resume = Native.resume
    def recording? = Native.recording?
    def paused? = Native.paused?

    # The call sites of a method, proc, instruction sequence, class or module, with their caches as they are now.
    def call_sites(code) = OutsideTrap.run { SiteFinder.new.find(code) }

    private

    # A recording of the whole process gives way first, so that its hooks are not in the costs that sites mode times.
    def prepare(options)
      parsed = OutsideTrap.run { Options.new(**options) }
      Native.make_room
      if parsed.disables_jit? && Options.jit && !recording? && !@warned_of_jit
        @warned_of_jit = true
        warn "rbsight: #{parsed.mode} mode turns #{Options.jit} off for the rest of this process; sampling leaves it on"
      end
      OutsideTrap.run { parsed.to_native }
    end

    def to_profile(document) = OutsideTrap.run { Profile.__send__(:from_document, document) }
  end
end
