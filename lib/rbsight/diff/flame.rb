# frozen_string_literal: true

module Rbsight
  module Diff
    # The joint tree as the page draws it: only the widest nodes, with their totals on both sides.
    class Flame
      MOST_NODES = 30_000
      # A node is left out below one part in so many of the whole.
      FINEST = 20_000
      # A node's mark says whether its change is beyond noise, and whether it accounts for the change of the whole.
      NOISE = 0
      SIGNIFICANT = 1
      CAUSE = 2

      def initialize(comparison)
        @comparison = comparison
        @tree = comparison.tree
        @main = comparison.main
      end

      def to_h
        nodes = widest(tree.parents.sum_up(main.sides.first + main.sides.last))
        methods = tree.methods_of_nodes.take(nodes)
        ids, firsts = methods.number_pairs(methods)
        before, after = main.sides.map { totals(_1, nodes) }
        { parents: parents_among(nodes).to_a, methods: ids.to_a, marks: marks(nodes), before:, after:,
          functions: methods.take(firsts).to_a.map { describe(tree.functions[_1]) } }
      end

      private

      attr_reader :tree, :main

      def totals(side, nodes) = tree.parents.sum_up(side).take(nodes).to_a.map { main.unscaled(_1) }
      def parents_among(nodes) = Column.ids(nodes.size).sum_by(nodes, tree.size).take(tree.parents.take(nodes))
      def describe(function) = [function.name, Model::SourcePath.place(function.file, function.line).to_s]

      # No node is wider than its parent, or comes before it, so these form a tree.
      def widest(widths)
        whole = (widths * tree.parents.at_least(0).choose(0, 1)).sum
        wide = widths.rows_at_least([whole / FINEST, 1].max)
        wide.take((widths.take(wide) * -1).order.order.at_least(MOST_NODES).choose(0, 1).rows_at_least(1))
      end

      # A box counts as significant when the significant changes within it make up most of its own.
      def marks(nodes)
        own = main.sides.last - main.sides.first
        all = tree.parents.sum_up(own).take(nodes)
        explained = tree.parents.sum_up(significant_nodes.choose(own, 0)).take(nodes)
        causes = @comparison.causes.map(&:id)
        tree.methods_of_nodes.take(nodes).to_a.each_with_index.map do |id, at|
          next CAUSE if causes.include?(id)

          explained[at] * all[at] * 2 > all[at] * all[at] ? SIGNIFICANT : NOISE
        end
      end

      def significant_nodes
        flags = Array.new(tree.functions.size, 0)
        @comparison.rows.each { flags[_1.id] = 1 if _1.own.significant }
        @comparison.causes.reduce(Column.from(flags).take(tree.methods_of_nodes)) do |all, cause|
          all + tree.nodes_of(cause.id, cause.kind)
        end
      end
    end
  end
end
