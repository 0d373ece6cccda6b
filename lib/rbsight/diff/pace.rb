# frozen_string_literal: true

module Rbsight
  module Diff
    # What a recording tells of the machine that it was made on. Both figures are logarithms.
    class Pace
      # From here on a report says that the machine was busy.
      BUSY = Math.log(1.25)
      MOST_BUSY = 20
      # A process misses a tick at each end.
      SLACK_TICKS = 2

      def initialize(tables)
        @tables = tables
      end

      # How many times as long the program took for having to wait for a processor.
      def crowding
        return 0.0 unless %i[wall cycles].include?(tables.measure) && tables.mode != :sites && duration.positive?

        served = 1 - tables.detail("queued_ns").sum.fdiv(duration)
        -Math.log([served, ticks_taken**2].min.clamp(1.0 / MOST_BUSY, 1))
      end

      def busy? = crowding > BUSY

      # The profiler's own work is always much the same, so its cost shows how slow the processor was. Only
      # differences have a meaning; it is nil where the profile does not tell.
      def slowness
        cost = tables.mode == :sample ? tick_cost : tables.total("overhead").fdiv(tables.total("calls"))
        Math.log(cost) + crowding if cost.positive? && cost.finite?
      end

      private

      attr_reader :tables

      def duration = tables.processes.sum(&:duration_ns)
      def ticks_due = duration.fdiv(tables.detail("interval_ns").max || 0)
      def tick_cost = tables.detail("sampler_cpu_ns").sum / (ticks_due * ticks_taken)

      # The sampler misses ticks as the program misses its turns, but less, since the kernel favours what sleeps.
      def ticks_taken
        return 1.0 unless tables.measure == :wall && tables.metric?("samples") && ticks_due.finite?

        by_process = tables.amount_by("samples", &:thread).group_by { |thread, _| tables.threads[thread].process }
        (by_process.sum { |_, sums| sums.map(&:last).max + SLACK_TICKS } / ticks_due).clamp(0.1, 1.0)
      end
    end
  end
end
