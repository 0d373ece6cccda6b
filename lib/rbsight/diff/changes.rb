# frozen_string_literal: true

require_relative "judge"

module Rbsight
  module Diff
    # How one metric changed for a unit of work: in all, and in each method.
    class Changes
      KINDS = %i[own total].freeze
      # Methods with less of the time are not tested, as each test makes the others stricter.
      LEAST_SHARE = 0.005
      # Columns hold integers, so they are scaled up to about this before they are divided among entries and runs.
      SCALE = 2**60

      attr_reader :metric, :judge, :work

      # `totals` takes the place of the sums of the metric.
      def initialize(comparison, metric, work, look:, drift:, totals: nil)
        @comparison = comparison
        @runs = comparison.inputs.runs
        @metric = metric
        @work = work
        @totals = totals || work.totals(metric)
        @judge = Judge.new(@totals, comparison.inputs.before.size, look:, drift: timed? ? drift : 0.0)
        @scale = [SCALE >> @runs.map { _1.by_context(metric).sum }.max.to_i.bit_length, 1].max
        @figures = {}
      end

      def unit = @runs.fetch(0).tables.unit(metric)
      def timed? = Run::TIMES.include?(metric)
      def total = @total ||= judge.estimate(@totals, total_variances).tap { _1.significant = judge.significant?(_1) }
      def interval = @interval ||= judge.interval(total)

      # `kind` is :own or :total.
      def of(id, kind) = estimate(id, kind).tap { _1.significant = significant.key?([id, kind]) }

      # In single runs, the time of a part may differ for many reasons that neither drift nor sampling covers.
      def tests_parts? = !timed? || judge.repeated? || total.significant

      # Whether a part of any weight changed, whatever the whole did.
      def shifted? = significant.any? { |(id, kind), _| of(id, kind).change.abs >= total.before * LEAST_SHARE }

      # The mean amount of each node before, and after. #unscaled reads their values.
      def sides
        @sides ||= begin
          parts = by_node.zip(judge.parts).map { |column, part| times(column, column * 0, [part]) }
          before, after = judge.sides(parts)
          [before.reduce(:+), after.reduce(:+)]
        end
      end

      def unscaled(value) = value.fdiv(@scale).round(Judge::DIGITS)

      # A run's measurements for a unit of work, scaled.
      def weighted(index)
        run = @runs.fetch(index)
        times(run.amounts(metric) * @scale, run.amounts("context"), work.factors(index))
      end

      private

      def tree = @comparison.tree
      def by_node = @by_node ||= @runs.each_with_index.map { |run, index| tree.by_node(run, weighted(index)) }

      # Each row times the factor, from 0 to 1, that `keys` picks for it.
      def times(column, keys, factors)
        column.share(Column.from(factors.map { (_1 * SCALE).round }).take(keys), keys.choose(SCALE, SCALE))
      end

      # However few the samples, the time that they add up to is measured. A sampled count is only as sure as its parts.
      def total_variances
        sampled = !timed? && @runs.any? { _1.draws(metric) }
        parts = sampled ? tree.functions.each_index.map { figure(_1, :own).last } : []
        @runs.each_index.map { |index| parts.sum(0.0) { _1.fetch(index) } }
      end

      def estimate(id, kind) = figure(id, kind).then { |values, variances| judge.estimate(values, variances) }

      # [a method's value in each run, its variance from sampling]
      def figure(id, kind)
        amounts, draws = @figures[kind] ||=
          [by_node.map { tree.by_method(_1, kind) }, @runs.each_index.map { draws(_1, kind) }]
        values = amounts.map { _1[id].fdiv(@scale) }
        [values, Statistics.poisson_variances(values, draws.map { _1&.[](id) })]
      end

      def draws(index, kind)
        run = @runs.fetch(index)
        counted, every = run.draws(metric)
        return unless counted && every

        kept = Column.from(work.factors(index).map(&:ceil)).take(run.amounts("context"))
        tree.by_method(tree.by_node(run, run.amounts(counted) * kept), kind) / every
      end

      def significant
        @significant ||= begin
          tested = tests_parts? ? candidates : []
          judge.significant_among(tested.to_h { |id, kind| [[id, kind], estimate(id, kind)] })
               .to_h { [_ = _1, true] }
        end
      end

      def candidates
        both = sides.first + sides.last
        least = timed? ? (both.sum * LEAST_SHARE).ceil : 0
        KINDS.flat_map { |kind| tree.by_method(both, kind).rows_at_least([least, 1].max).to_a.product([kind]) }
      end
    end
  end
end
