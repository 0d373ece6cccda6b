# frozen_string_literal: true

require_relative "variables"
require_relative "shared_trace"

module Rbsight
  module ::RubyProf
    # One start and stop of a profile: what it asks of the trace, and the laps that it gets.
    class Run
      MEASURES = { WALL_TIME => :wall, PROCESS_TIME => :cpu, ALLOCATIONS => :allocations }.freeze

      class << self
        def measure_of(mode)
          return MEASURES.fetch(mode) { raise ArgumentError, "unknown measure mode #{mode.inspect}" } if mode

          measure = RubyProfVariables.measure(ENV) || :wall
          raise ArgumentError, "ruby-prof 2 has no memory mode: use Rbsight.profile(mode: :memory)" if measure == :bytes

          measure
        end
      end

      attr_reader :measure, :laps, :place, :starter, :cycles_per_second
      attr_accessor :paused

      def initialize(measure, only:, except:, track_allocations:, place:)
        @measure = measure
        @only = only
        @except = except
        @track_allocations = track_allocations
        @place = place
        @cycles_per_second = RubyProfVariables.cycles_per_second(ENV) if measure == :cycles
        @starter = Fiber.current.__id__
        @laps = []
        @paused = false
      end

      def track_allocations? = @track_allocations

      def wants?(thread_id)
        named = ->(thread) { thread.__id__ == thread_id }
        @only&.any?(named) != false && @except.none?(named)
      end

      # The export hides all that our own methods call, down to a label.
      def in_view(block, profile) = Native.call_under(Native.encode_labels({}), block, :call, [profile], nil)
    end
    private_constant :Run
  end
end
