# frozen_string_literal: true

module Rbsight
  module Diff
    # How long a recording waited for a processor, because other programs had it.
    class Crowding
      # From here on a report says that the machine was busy.
      BUSY = Math.log(1.25)
      MOST_BUSY = 20
      # A process misses a tick at each end.
      SLACK_TICKS = 2

      def initialize(tables)
        @tables = tables
      end

      # The logarithm of how many times as long the program took for it.
      def to_f
        return 0.0 unless Run::TIMES.include?(tables.amount) && duration.positive?

        served = 1 - tables.detail("queued_ns").sum.fdiv(duration)
        -Math.log([served, ticks_taken**2].min.clamp(1.0 / MOST_BUSY, 1))
      end

      def busy? = to_f > BUSY

      private

      attr_reader :tables

      def duration = tables.processes.sum(&:duration_ns)
      def ticks_due = duration.fdiv(tables.detail("interval_ns").max || 0)

      # The sampler misses ticks as the program misses its turns, but less, since the kernel favours what sleeps.
      def ticks_taken
        return 1.0 unless tables.measure == :wall && tables.metric?("samples") && ticks_due.finite?

        by_process = tables.amount_by("samples", &:thread).group_by { |thread, _| tables.threads[thread].process }
        (by_process.sum { |_, sums| sums.map(&:last).max + SLACK_TICKS } / ticks_due).clamp(0.1, 1.0)
      end
    end
  end
end
