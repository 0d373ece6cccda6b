# frozen_string_literal: true

require_relative "../profile/entry_samples"
require_relative "causes"

module Rbsight
  module Analysis
    # What single requests, jobs and tests spent their time on, and what the slowest do that the usual ones do not.
    class Tails
      # `parts` has [cause, line, time] for what the slowest do more of, in each one, the largest first.
      Tail = Struct.new(:latencies, :slowest, :excess_ns, :parts)
      FEWEST_ENTRIES = 20

      # It needs the whole profile. Entries keep their ids through every filter.
      def initialize(tables)
        @samples = Model::EntrySamples.new(tables)
        @causes = Causes.new(tables)
      end

      # The time of an average one of these entries, by [cause, line].
      def split(latencies)
        sums = Hash.new(0)
        @samples.of(latencies).each do |stack, context, time|
          sums[[@causes.with_sql(stack, context), @causes.lines.of(stack)]] += time
        end
        sums.transform_values { _1 / latencies.times }
      end

      # The slowest 1% against the middle half. nil if there are too few, or they are not twice as slow.
      def of(latencies)
        slowest = latencies.beyond(99)
        median = latencies.percentile(50)
        return if latencies.times < FEWEST_ENTRIES || slowest.mean_ns < 2 * median

        usual = split(latencies.between(latencies.percentile(25), latencies.percentile(75)))
        excess = slowest.mean_ns - median
        parts = split(slowest).map { |key, time| [key[0], key[1], [time - usual.fetch(key, 0), excess].min] }
        Tail.new(latencies, slowest, excess, largest(parts))
      end

      private

      # The waits for the GVL or a CPU become one part each, at the line that has the most.
      def largest(parts)
        groups = parts.sort_by { -_1.last }.group_by { _1.first(Causes::ANYWHERE.include?(_1.first) ? 1 : 2) }
        joined = groups.values.map { _1.fetch(0).first(2) + [_1.sum(&:last)] }
        joined.select { _1.last.positive? }.sort_by { -_1.last }
      end
    end
  end
end
