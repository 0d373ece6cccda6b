# frozen_string_literal: true

module Rbsight
  module Diff
    # How fast the processor ran through one recording, by the sampler's yardstick.
    class Pace
      UNIT = 4096
      MOST_FACTOR = 4 * UNIT
      # So that a time by its factor fits into 64 bits.
      LONGEST_NS = 2**48
      LEAST_STEPS = 4
      STRETCHES = 8

      class << self
        # One for each of these profiles, or none if their yardsticks do not compare.
        def of(profiles)
          paces = profiles.map { new(_1) }
          paces.all?(&:known?) && paces.flat_map(&:processors).uniq.one? ? paces : []
        end

        # The standard deviation of the logarithm of the speed, between and within these recordings.
        def spread(paces)
          levels = paces.flat_map(&:levels)
          mean = levels.sum / [levels.size, 1].max
          Math.sqrt(levels.sum { (_1 - mean)**2 } / [levels.size, 1].max)
        end
      end

      def initialize(tables)
        @tables = tables
        @timed = tables.processes.flat_map { _1.paces.to_a }.select(&:positive?)
      end

      def known? = @timed.size >= LEAST_STEPS && tables.measurements["time"]&.within?(0, LONGEST_NS)
      def processors = tables.processes.filter_map(&:processor)
      def mean = @mean ||= @timed.sum.fdiv(@timed.size)
      def levels = @timed.each_slice(@timed.size.fdiv(STRETCHES).ceil).map { Math.log(_1.sum.fdiv(_1.size)) }

      # For each stack, in UNITs, how long it would have run at the `reference` pace for each unit that it did run.
      # `running` is 1 for each context that was.
      def factors(reference, running)
        lengths = spans("duration_ns") * running.take(spans("context"))
        steps = Column.from(by_process { |process| (process.paces.to_a + [0]).map { factor(_1, reference) } }.flatten)
        work = work_until(spans("start_ns") + lengths, steps) - work_until(spans("start_ns"), steps)
        by_stack(lengths).then { _1.choose(by_stack(work) / _1, factor(mean, reference)) }
      end

      private

      attr_reader :tables

      def factor(pace, reference) = [((pace.zero? ? mean : pace) * UNIT / reference).round, MOST_FACTOR].min
      def spans(name) = tables.timeline.fetch(name)
      def by_stack(column) = column.sum_by(spans("stack"), tables.parents.size)
      def by_process(&) = tables.processes.map(&)

      # For each span, its process's value.
      def of_spans(values)
        values.take(Column.from(tables.contexts.map { tables.threads[_1.thread].process })).take(spans("context"))
      end

      # The integral of the factors, which are those of all processes in a row. The last of each has no end.
      def work_until(times, factors)
        counts = Column.from(by_process { _1.paces.to_a.size + 1 })
        step_ns = of_spans(Column.from(by_process { _1.pace_step_ns || 1 }))
        steps = least(times / step_ns, of_spans(counts - 1))
        rows = of_spans(counts.running_sums - counts) + steps
        (factors.running_sums.take(rows) * step_ns) - (factors.take(rows) * (((steps + 1) * step_ns) - times))
      end

      def least(one, other) = (one - other).at_least(0).choose(other, one)
    end
  end
end
