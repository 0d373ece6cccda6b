# frozen_string_literal: true

module Rbsight
  module Diff
    # Tells the runs before from those after, in a list that has a value for each.
    class Sides
      attr_reader :before, :after, :crowding, :pace_spread

      # `alternated` says whether the two kinds of run took turns. `crowding` is that of the worst run.
      # `pace_spread` is nil unless the runs were brought to one pace.
      def initialize(before_count, after_count, alternated:, crowding:, pace_spread:)
        @before = 0...before_count
        @after = before_count...(before_count + after_count)
        @alternated = alternated
        @crowding = crowding
        @pace_spread = pace_spread
      end

      def alternated? = @alternated
      def paced? = !pace_spread.nil?

      # How many of the runs tell of their spread.
      def freedom = after.end - 2

      # [before, after]
      def means(values) = [values[before].to_a.sum.fdiv(before.count), values[after].to_a.sum.fdiv(after.count)]

      # The variance of the difference of the means, if that of one run is 1.
      def weight = (1.0 / before.count) + (1.0 / after.count)

      # The variance of one run around the mean of its side.
      def spread(values) = values.zip(own_means(values)).sum { |value, mean| (value - mean)**2 } / [freedom, 1].max

      # For each run, the mean of its side.
      def own_means(values) = means(values).zip([before, after]).flat_map { |mean, runs| [mean] * runs.count }
    end
  end
end
