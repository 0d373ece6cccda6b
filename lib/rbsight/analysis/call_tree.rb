# frozen_string_literal: true

require_relative "costs"

module Rbsight
  module Analysis
    # The tree of methods: one node for each path, whatever the line, thread or process.
    class CallTree
      ROOT = -1

      # With a NamePattern, the roots are the outermost calls of its methods.
      def initialize(tables, focus = nil)
        functions = tables.functions_of_stacks
        if focus
          focused = Column.from(tables.functions.map { focus.function?(_1) ? 1 : 0 }).take(functions)
          functions = tables.parents.sum_down(focused).choose(functions, -1)
        end
        paths, @parents, @functions = tables.parents.merge_stacks(functions)
        @costs = Costs.new(tables, paths, @parents.size)
        @first_children, @next_siblings = @parents.links
        @present = @costs.presence
      end

      def size = @present.rows_at_least(1).size
      def function(node) = @functions[node]
      def row(node) = @costs.row(node)
      def own(node) = @costs.self_amount[node]
      def parent(node) = @parents[node]
      def total(node) = @costs.total_amount[node]

      def children(node)
        children = []
        child = @first_children[node + 1]
        while child >= 0
          children << child if @present[child].positive?
          child = @next_siblings[child]
        end
        children
      end

      # The `limit` hottest nodes with a total of at least `floor`, as a set. No child is costlier than its parent, and
      # none comes before it, so they form a tree.
      def hottest(floor, limit)
        nodes = @costs.total_amount.rows_at_least(floor).to_a.select { @present[_1].positive? }
        nodes = nodes.min_by(limit) { (-total(_1) << 32) + _1 } if limit && nodes.size > limit
        nodes.to_h { [_1, true] }
      end
    end
  end
end
