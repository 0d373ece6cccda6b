# frozen_string_literal: true

module Rbsight
  module Diff
    # Some of the joint tree, such as a method. Each member but the last has a figure from each run.
    class Part
      # `measured` is the amount that follows the machine's speed, and `waiting` the remainder. The first includes the
      # tracer's `overhead`, as the sum is measured and the split only estimated. `steady` is the same at an even pace,
      # where that is known. `sampling` and `lumps` are variances. `asleep` is the waiting that is sure to last as long
      # again. `slices` tells how much of the part fell in each stretch of the runs.
      MEMBERS = %i[steady measured waiting overhead in_gc asleep calls sampling lumps slices].freeze

      # `edges` is the variance that the timeline leaves to sampling, in each run; nil where that is unknown.
      attr_reader :members, :edges

      def initialize(members, edges = nil)
        @members = members
        @edges = edges
      end

      def steady = members.fetch(:steady)
      def measured = members.fetch(:measured)
      def waiting = members.fetch(:waiting)
      def overhead = members.fetch(:overhead)
      def in_gc = members.fetch(:in_gc)
      def asleep = members.fetch(:asleep)
      def calls = members.fetch(:calls)
      def sampling = members.fetch(:sampling)
      def lumps = members.fetch(:lumps)
      def slices = members.fetch(:slices)

      def -(other)
        Part.new(members.merge(other.members) { |_, all, some| all.zip(some).map { |a, b| a > b ? a - b : 0.0 } })
      end

      def amounts = steady.zip(waiting).map { |running, waited| running + waited }
      def size = steady.sum + waiting.sum

      # Without its waits and the GC, which are too unsteady to tell the machine's speed.
      def working
        none = steady.map { 0.0 }
        Part.new(members.merge(steady: steady.zip(in_gc).map { |all, collecting| [all - collecting, 0.0].max },
                               waiting: none, in_gc: none, asleep: none, lumps: none))
      end

      # The amounts that reports give.
      def reported = measured.each_index.map { measured[_1] + waiting[_1] - overhead[_1] }
    end
  end
end
