# frozen_string_literal: true

require_relative "latencies"

module Rbsight
  module Model
    # Where a group of entries spent its time, from the samples of those that were kept singly.
    #
    # Timed waits count as they are. The other samples share the rest of the group's duration, so its total is exact.
    class EntrySamples
      # The tables must have all of each entry's samples.
      def initialize(tables)
        @wall = tables.measure == :wall
        @rows = ColumnTable.rows(tables.entry_samples, "entry", "stack", "context", "time_ns",
                                 "exact").group_by(&:first)
      end

      # [stack, context, time] for each sample. They fall short of the total only if none can stand for the rest.
      def of(latencies)
        singles = latencies.singles
        stands_for = latencies.total_ns.fdiv([singles.sum { _1.duration_ns * _1.weight }, 1].max)
        timed = singles.flat_map { weighted(_1, 1, stands_for) }
        sampled = singles.flat_map { weighted(_1, 0, stands_for) }
        timed + (@wall ? scaled(sampled, latencies.total_ns - timed.sum(&:last)) : sampled)
      end

      private

      def weighted(single, wanted, stands_for)
        @rows.fetch(single.id, []).filter_map do |_, stack, context, time, exact|
          [stack, context, (time * single.weight * stands_for).round] if exact == wanted
        end
      end

      def scaled(rows, rest)
        left = rows.sum(&:last)
        return [] unless rest.positive?

        rows.filter_map do |stack, context, time|
          next if time.zero?

          share = rest * time / left
          rest -= share
          left -= time
          [stack, context, share]
        end
      end
    end
  end
end
