# frozen_string_literal: true

module Rbsight
  module Diff
    # The unit of work that figures are given for: a whole run, or one request, job, test or other entry into a label.
    # Each route's cost is divided by its own count, and the routes are averaged in the mix that they had before. So
    # neither the length of a run nor its mix moves the result.
    class Work
      # Outermost first: a job may run in a request, and a request in a test.
      UNITS = %w[test route job].freeze
      # Between these a process waits for the next one, so its whole run says nothing of their cost.
      SERVED = %w[route job].freeze

      # The labels whose entries are the unit; none for whole runs. `counts` has each run's entries by [key, value].
      attr_reader :keys, :counts

      class << self
        def of(runs, before_count, key)
          counted = runs.map { |run| run.entries.map(&:first).uniq }.reduce(:&).to_a
          return new(runs, before_count, [key]) if key && counted.include?(key)

          known = UNITS & counted
          work = new(runs, before_count, known.any? ? known : outermost(runs.first, counted))
          work.needed? ? work : new(runs, before_count, [])
        end

        private

        # The label that covers the most. One whose values are each entered once marks phases, which are no unit.
        def outermost(run, keys)
          repeated = keys & run.entries.select { _1.last > 1 }.map(&:first)
          repeated.max_by(1) { |key| run.tables.amount_by(run.metrics.first) { _1.labels.key?(key) }[true] }
        end
      end

      def initialize(runs, before_count, keys)
        @runs = runs
        @keys = keys
        @counts = runs.map { count(_1) }
        mix = shared.to_h { |unit| [unit, counts.take(before_count).sum { _1.fetch(unit) }] }
        all = mix.values.sum
        @mix = mix.transform_values { _1.fdiv(all) }
        @factors = []
      end

      def whole? = keys.empty?

      # Runs that did the same work are compared whole, so that a change outside the labels counts too.
      def needed?
        serves = counts.first.any? { |(key, _), times| SERVED.include?(key) && times > 1 }
        shared.any? && (serves || counts.uniq.size > 1)
      end

      def shared = @shared ||= counts.map(&:keys).reduce(:&).to_a
      def unshared = entered.keys - shared

      # For each context of a run, what its amounts are multiplied by.
      def factors(index)
        @factors[index] ||= begin
          all = counts.fetch(index).values.sum
          @runs.fetch(index).tables.contexts.map { whole? ? 1.0 : factor(unit_of(_1.labels), counts.fetch(index), all) }
        end
      end

      def totals(metric) = each_run(metric) { |index, context| factors(index).fetch(context) }

      # Each run's amount that is under none of the labels.
      def outside(metric) = each_run(metric) { |run, id| unit_of(@runs[run].tables.contexts[id].labels) ? 0.0 : 1.0 }

      private

      def entered = @entered ||= counts.reduce({}) { |all, some| all.update(some) }
      def unit_of(labels) = keys.find { labels.key?(_1) }&.then { [_1, labels.fetch(_1)] }

      def count(run)
        run.entries.each_with_object({}) do |(key, labels, times), sums|
          unit = unit_of(labels)
          sums[unit] = sums.fetch(unit, 0) + times if unit && unit.first == key && times.positive?
        end
      end

      # A value that is never counted, such as the route "(middleware)", is a part of every entry.
      def factor(unit, counts, all)
        return 0.0 unless unit

        entered.key?(unit) ? @mix.fetch(unit, 0.0) / counts.fetch(unit, 1) : 1.0 / all
      end

      def each_run(metric)
        @runs.each_with_index.map do |run, index|
          run.by_context(metric).each_with_index.sum(0.0) { |amount, context| amount * yield(index, context) }
        end
      end
    end
  end
end
