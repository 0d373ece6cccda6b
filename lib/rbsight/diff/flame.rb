# frozen_string_literal: true

require_relative "sections"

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

      # `adjusted` is the amount after, at the speed that the machine had before.
      def to_h
        before, after, waiting = totals
        nodes = widest(before + after)
        ids, firsts = tree.methods_of_nodes.take(nodes).then { _1.number_pairs(_1) }
        { parents: parents_among(nodes).to_a, methods: ids.to_a, marks: marks.take(nodes).to_a,
          **figures(before.take(nodes), after.take(nodes), waiting.take(nodes)),
          functions: tree.methods_of_nodes.take(nodes.take(firsts)).to_a.map { describe(tree.functions[_1]) } }
      end

      private

      attr_reader :tree, :main

      def parents_among(nodes) = Column.ids(nodes.size).sum_by(nodes, tree.size).take(tree.parents.take(nodes))
      def describe(function) = [function.name, Sections.place(function).to_s]

      def totals
        sides = @comparison.inputs.sides
        [mean_total(main.figures.of_nodes(sides.before), sides.before),
         mean_total(main.figures.of_nodes(sides.after), sides.after),
         mean_total(main.figures.waiting_of_nodes(sides.after), sides.after)]
      end

      def mean_total(sums, runs) = tree.parents.sum_up(sums) / runs.to_a.size

      def figures(before, after, waiting)
        adjusted = after.to_a.zip(waiting.to_a).map { |all, waited| (((all - waited) / main.speed) + waited).round }
        { before: before.to_a, after: after.to_a, adjusted: adjusted }
      end

      # No node is wider than its parent, or comes before it, so these form a tree.
      def widest(widths)
        whole = (widths * tree.parents.at_least(0).choose(0, 1)).sum
        wide = widths.rows_at_least([whole / FINEST, 1].max)
        wide.take((widths.take(wide) * -1).order.order.at_least(MOST_NODES).choose(0, 1).rows_at_least(1))
      end

      def marks
        changed = tree.functions.each_index.map { |id| main.significant_method?(id) ? SIGNIFICANT : NOISE }
        usual = Column.from(changed).take(tree.methods_of_nodes)
        under = main.causes.reduce(usual) { |all, cause| tree.nodes_of(cause.id, cause.kind).choose(SIGNIFICANT, all) }
        main.causes.reduce(under) { |all, cause| tree.nodes_of(cause.id, :own).choose(CAUSE, all) }
      end
    end
  end
end
