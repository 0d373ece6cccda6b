# frozen_string_literal: true

require_relative "statistics"

module Rbsight
  module Diff
    # `before` and `after` are means of the runs. `error` is the standard error of `change`, and `freedom` its degrees
    # of freedom, or nil where it comes from sampling alone.
    Change = Struct.new(:before, :after, :change, :error, :freedom, :significant) do
      # From nothing, any growth is infinite.
      def share = change.zero? ? 0.0 : change.fdiv(before)
    end

    # Tests whether a figure differs between the runs before and those after. A figure is a list with a value for each
    # run, those before first. Runs in pairs get a paired t-test, repeats get Welch's, and fewer only their sampling
    # error.
    class Judge
      # The risks of a false alarm, 5% in all. Paired runs take theirs twice: for all early looks, and for the last.
      TOTAL_RISK = 0.04
      PAIRED_RISK = 0.02
      PARTS_RISK = 0.01
      # Fewer runs on a side tell too little of their spread.
      REPEATS = 3
      USUAL_DRIFT = 0.3
      # What lies beyond these decimals is the rounding of floats.
      DIGITS = 3

      attr_reader :drift

      # `look` is nil for saved profiles. For runs in pairs it is :last at the time limit, and :early before.
      # `drift` is the share by which the machine's speed may differ; nil leaves that to the runs' spread, if any.
      def initialize(totals, before_count, look:, drift:)
        @before_count = before_count
        @look = look
        @fewest = [before_count, totals.size - before_count].min
        @drift = drift || (repeated? ? 0.0 : USUAL_DRIFT)
        @weights = weights_of(totals)
      end

      def repeated? = @fewest >= (@look == :early ? REPEATS + 1 : REPEATS)
      def paired? = repeated? && !@look.nil?
      def exact = Judge.new(@weights.map { 1.0 }, @before_count, look: @look, drift: 0.0)
      def sides(values) = [values.take(@before_count), values.drop(@before_count)]

      # Each run's part in the mean of its side.
      def parts = sides(@weights).flat_map { |weights| weights.map { _1 / weights.size } }

      # `variances` are what sampling adds to each value, which is the least error that there can be.
      def estimate(values, variances = values.map { 0.0 })
        before, after = sides(values.zip(@weights).map { |value, weight| value * weight })
        sampling = sides(variances).sum { Statistics.mean(_1) / _1.size }
        variance, freedom = repeated? ? spread(before, after) : [0.0, nil]
        from = Statistics.mean(before).round(DIGITS).to_f
        to = Statistics.mean(after).round(DIGITS).to_f
        Change.new(from, to, (to - from).round(DIGITS), Math.sqrt([variance, sampling].max).round(DIGITS), freedom,
                   false)
      end

      def significant?(total) = tail(score(total), total.freedom) <= total_risk

      # The keys of those among many estimates that are significant. They are tested once, when the runs have ended.
      def significant_among(estimates)
        Statistics.holm(estimates.transform_values { Statistics.p_value(score(_1), _1.freedom) }, PARTS_RISK)
      end

      # The least and the most by which a total may have grown, as shares. They are infinite for growth from nothing.
      def interval(total)
        reach = total.error.zero? ? 0.0 : total.error * Statistics.critical(total_risk) { tail(_1, total.freedom) }
        [(ratio(total, -reach) / (1 + drift)) - 1, (ratio(total, reach) * (1 + drift)) - 1]
      end

      private

      def total_risk = paired? ? PAIRED_RISK : TOTAL_RISK

      # Every pair counts alike, whatever the machine's speed at the time. So the test is of (after - before) /
      # (after + before), which is half the log ratio for small changes, and is bounded for a run that was held up.
      def weights_of(totals)
        sums = (paired? ? sides(totals).transpose : []).map { _1.sum.to_f } # : Array[Float]
        return totals.map { 1.0 } unless sums.any? && sums.all?(&:positive?)

        level = Statistics.mean(sums.map { 1.0 / _1 })
        sums.map { 1.0 / _1.to_f / level } * 2
      end

      # [the variance of the difference of the means, its degrees of freedom]
      def spread(before, after)
        return [Statistics.mean_variance(before.each_index.map { after[_1] - before[_1] }), @fewest - 1] if paired?

        variance = Statistics.mean_variance(before) + Statistics.mean_variance(after)
        squares = [before, after].sum { (Statistics.mean_variance(_1)**2) / (_1.size - 1) }
        [variance, squares.zero? ? @fewest - 1 : ((variance**2) / squares).round]
      end

      # How many standard errors a change is beyond the drift.
      def score(estimate)
        excess = estimate.change.abs - ([estimate.before, estimate.after].min * drift)
        excess.positive? ? [excess / estimate.error, Statistics::CERTAIN].min : 0.0
      end

      def tail(score, freedom)
        paired? && @look == :early ? Statistics.anytime_p_value(score, @fewest) : Statistics.p_value(score, freedom)
      end

      # After over before, were the change greater by `shift`. Weighted pairs have a fixed sum, so both sides move.
      def ratio(total, shift)
        before = total.before - (paired? ? shift / 2 : 0)
        after = total.after + (paired? ? shift / 2 : shift)
        return [after / before, 0.0].max if before.positive? && before.finite?

        return Float::INFINITY if after.positive?

        shift.zero? ? 1.0 : 0.0
      end
    end
  end
end
