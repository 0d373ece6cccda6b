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
        nodes = widest(tree.parents.sum_up(main.figures.of_nodes(0..)))
        ids, firsts = tree.methods_of_nodes.take(nodes).then { _1.number_pairs(_1) }
        all = totals(main.figures, nodes)
        { parents: parents_among(nodes).to_a, methods: ids.to_a, marks: marks(nodes, all), **all,
          functions: tree.methods_of_nodes.take(nodes.take(firsts)).to_a.map { describe(tree.functions[_1]) } }
      end

      private

      attr_reader :tree, :main

      def sides = @comparison.inputs.sides
      def parents_among(nodes) = Column.ids(nodes.size).sum_by(nodes, tree.size).take(tree.parents.take(nodes))
      def describe(function) = [function.name, Sections.place(function).to_s]

      def totals(figures, nodes)
        parts = figures.under(nodes)
        means = parts.map { sides.means(_1.reported) }
        { before: means.map { _1.first.round }, after: means.map { _1.last.round },
          adjusted: parts.each_with_index.map { |part, at| (means.fetch(at).first + main.adjusted(part)).round } }
      end

      # No node is wider than its parent, or comes before it, so these form a tree.
      def widest(widths)
        whole = (widths * tree.parents.at_least(0).choose(0, 1)).sum
        wide = widths.rows_at_least([whole / FINEST, 1].max)
        wide.take((widths.take(wide) * -1).order.order.at_least(MOST_NODES).choose(0, 1).rows_at_least(1))
      end

      # A box counts as significant when the significant changes within it make up most of its own.
      def marks(nodes, all)
        changes = differences(all)
        explained = differences(totals(main.figures.without(significant_nodes.choose(0, 1)), nodes))
        causes = main.causes.map(&:id)
        tree.methods_of_nodes.take(nodes).to_a.each_with_index.map do |id, at|
          next CAUSE if causes.include?(id)

          explained[at] * changes[at] * 2 > changes[at] * changes[at] ? SIGNIFICANT : NOISE
        end
      end

      def differences(sums) = sums.fetch(:adjusted).zip(sums.fetch(:before)).map { |after, before| after - before }

      def significant_nodes
        flags = tree.functions.each_index.map { main.widespread? || main.of(_1, :own).significant ? 1 : 0 }
        main.causes.reduce(Column.from(flags).take(tree.methods_of_nodes)) do |all, cause|
          all + tree.nodes_of(cause.id, cause.kind)
        end
      end
    end
  end
end
