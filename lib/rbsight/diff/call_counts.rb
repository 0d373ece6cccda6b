# frozen_string_literal: true

module Rbsight
  module Diff
    # What a trace's calls tell of a change in time. They are counted exactly, so a part whose calls grew more than
    # those of the rest did more work, whatever the machine did.
    class CallCounts
      # The standard deviation of that evidence: as a share of the part's time, and at least as one of the whole's.
      SHARE = 0.03
      FLOOR = 0.0015
      # Calls that vary between repeated runs tell little.
      DISTRUST = 10
      # The time bears the calls out if it changed by this share of their change.
      BORNE_OUT = 0.3
      CLEARLY = 3

      def initialize(sides, whole)
        @sides = sides
        @floor = mean(whole.steady) * FLOOR
      end

      # Adds to an estimate that was made from the times alone.
      def weigh(estimate, part, rest)
        own = growth(part.calls)
        others = growth(rest.calls)
        size = mean(part.steady)
        return estimate if own.abs <= others.abs || size.zero?

        share = own - others
        score = share.abs * size / Math.hypot(size * deviation(part), @floor)
        both = Math.hypot(score, estimate.score)
        certain = borne_out?(share, estimate.excess / size, growth(part.steady)) ? both : estimate.score
        Noise::Estimate.new(score > estimate.score ? share * size : estimate.excess, certain, both)
      end

      # Whether the whole made clearly more or fewer calls, and its time followed.
      def changed?(whole)
        share = growth(whole.calls)
        share.abs > deviation(whole) * CLEARLY && borne_out?(share, growth(whole.steady), growth(whole.reported))
      end

      # As much of a change in the whole's time as its calls account for.
      def share_of(change, whole)
        before, after = @sides.means(whole.calls)
        [change, (@sides.means(whole.reported).first * (after - before) / [before, 1].max).round].min_by(&:abs) || 0
      end

      private

      def mean(values) = @sides.means(values).sum / 2
      def growth(values) = mean(values).zero? ? 0.0 : -@sides.means(values).reduce(:-) / mean(values)

      # Both with and without the machine's part: a loop that runs until a deadline makes fewer calls on a slow one.
      def borne_out?(share, *changes) = changes.all? { _1 / share > BORNE_OUT }

      def deviation(part)
        Math.sqrt((SHARE**2) + (@sides.spread(part.calls.map { Math.log(_1 + 1) }) * @sides.weight * DISTRUST))
      end
    end
  end
end
