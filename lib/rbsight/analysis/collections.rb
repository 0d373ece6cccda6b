# frozen_string_literal: true

require_relative "costs"

module Rbsight
  module Analysis
    # What the garbage collector did during a sampled profile.
    class Collections
      def initialize(tables)
        @tables = tables
      end

      def runs = @tables.detail("gc_count").sum
      def longest_ns = @tables.detail("gc_longest_ns").max || 0
      def exact? = @tables.processes.all? { _1.details["gc_exact"] }

      # From the samples and not the pauses, so that it is the sum of the GC's rows under every filter.
      def total_ns = @tables.amount_by(&:state).values_at(*Model::ContextFilter::STATES.fetch(:gc)).sum

      # [function, time] pairs, hottest first. The function is the innermost that is not Ruby's own, since `Array#*`
      # or `Class#new` says little about what to change.
      def triggers
        in_gc = Model::ContextFilter.new(state: :gc).apply(@tables)
        own = Column.from(@tables.functions.each_with_index.map { |function, id| function.core? ? -1 : id })
        times = Costs.new(in_gc, own.take(in_gc.functions_of_stacks), own.size).reach
        times.rows_at_least(1).to_a.map { [@tables.functions[_1], times[_1]] }.sort_by { |_, time| -time }
      end
    end
  end
end
