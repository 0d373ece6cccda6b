# frozen_string_literal: true

module Rbsight
  module Diff
    # Some of the joint tree, such as a method, with a figure from each run. `steady` is the amount that follows the
    # machine's speed and `waiting` the remainder; `variance` is what sampling adds, and `slack` a standard deviation
    # for what is unsteady by nature. `slices` tells how much of it fell in each stretch of the runs.
    class Part
      attr_reader :steady, :waiting, :variance, :slack, :slices, :to_a

      def initialize(members)
        @to_a = members
        @steady, @waiting, @variance, @slack, @slices = members
      end

      def -(other) = Part.new(to_a.zip(other.to_a).map { |all, some| all.zip(some).map { |a, b| [a - b, 0.0].max } })
      def amounts = steady.zip(waiting).map { |running, waited| running + waited }
      def size = steady.sum + waiting.sum
      def without_waiting = Part.new([steady, waiting.map { 0.0 }, variance, slack, slices])
    end

    # One metric of all the runs, by node, from which Parts are cut.
    class Figures
      SLICES = 8

      def self.of(tree, runs, metric)
        unit = [runs.map { _1.tables.total(metric) }.max.to_i / 1_000_000_000, 1].max
        columns = runs.map do |run|
          waiting = run.waiting(metric)
          [run.amounts(metric) - waiting, waiting, run.variance(metric, unit), run.slack(metric)]
            .map { tree.by_node(run, _1) }
        end
        new(tree, [*columns.transpose, slices(tree, runs, metric)], [1.0, 1.0, unit.to_f**2, 1.0, 1.0])
      end

      def self.slices(tree, runs, metric)
        return [] unless metric == "time" && runs.all?(&:timeline?)

        Array.new(SLICES) do |slice|
          runs.map { tree.by_node(_1, _1.running_in(slice, SLICES), _1.tables.timeline.fetch("stack")) }.reduce(:+)
        end
      end
      private_class_method :slices

      # `columns` has a list for each member of Part, and `scales` a factor.
      def initialize(tree, columns, scales)
        @tree = tree
        @columns = columns
        @scales = scales
        @by_method = {}
        @sizes = {}
      end

      def whole = @whole ||= part(@columns, &:sum)

      # `kind` is :own or :total.
      def of(id, kind) = part(by_method(kind)) { _1[id] }

      # For each method, its amount in all the runs together.
      def sizes(kind) = @sizes[kind] ||= sum_by_method(of_nodes(0..), kind)

      # The methods whose own amount is not the same on both sides.
      def changed_own(sides)
        before = @tree.own(of_nodes(sides.before))
        after = @tree.own(of_nodes(sides.after))
        ((before * sides.after.to_a.size) - (after * sides.before.to_a.size)).choose(1, 0).rows_at_least(1)
      end

      # For each node, its own amount in these runs together.
      def of_nodes(runs) = @columns.first(2).flat_map { _1[runs] }.reduce(:+)
      def waiting_of_nodes(runs) = @columns.fetch(1)[runs].to_a.reduce(:+)

      def without(nodes) = Figures.new(@tree, transform { nodes.choose(0, _1) }, @scales)

      private

      def transform(&) = @columns.map { _1.map(&) }
      def by_method(kind) = @by_method[kind] ||= transform { sum_by_method(_1, kind) }
      def sum_by_method(column, kind) = kind == :own || column.sum.zero? ? @tree.own(column) : @tree.total(column)
      def part(columns) = Part.new(columns.zip(@scales).map { |list, scale| list.map { yield(_1) * scale } })
    end
  end
end
