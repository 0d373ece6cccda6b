# frozen_string_literal: true

require_relative "method_keys"

module Rbsight
  module Diff
    # The call paths of all the runs as one tree, whose frames are the methods that they have in common.
    class JointTree
      attr_reader :functions, :parents, :methods_of_nodes

      def initialize(runs)
        keys = MethodKeys.new(runs.map { _1.tables.functions })
        @functions = keys.functions
        offsets = Column.from([0, *runs.map { _1.tables.parents.size }]).running_sums.to_a
        moved_to, @parents, @methods_of_nodes = merge(runs.map(&:tables), offsets, keys.ids)
        @nodes = {}.compare_by_identity
        runs.each_with_index do |run, index|
          @nodes[run] = moved_to.take(Column.ids(run.tables.parents.size) + offsets[index])
        end
      end

      def size = parents.size

      # Adds up by node a column that has a row for each of a run's measurements.
      def by_node(run, column) = column.sum_by(@nodes.fetch(run).take(run.amounts("stack")), size)

      # These add up a column of the nodes by method. Recursion counts once.
      def own(column) = column.sum_by(methods_of_nodes, functions.size)
      def total(column) = own(parents.sum_up(column) * outermost)
      def by_method(column, kind) = kind == :own ? own(column) : total(column)

      def outermost = @outermost ||= parents.outermost(methods_of_nodes, functions.size)

      # Each method's mean depth.
      def depths = @depths ||= own(parents.sum_down(parents.at_least(-1)) * outermost) / own(outermost)

      # 1 for the nodes that make up a method's :own or :total figure, else 0.
      def nodes_of(id, kind)
        own = (methods_of_nodes - id).choose(0, 1)
        kind == :own ? own : parents.sum_down(own).at_least(1)
      end

      private

      def merge(all, offsets, ids)
        parents = all.each_with_index.map { |tables, index| tables.parents.shift_ids(offsets[index]) }
        methods = all.each_with_index.map { |tables, index| ids[index].take(tables.functions_of_stacks) }
        Column.join(parents).merge_stacks(Column.join(methods))
      end
    end
  end
end
