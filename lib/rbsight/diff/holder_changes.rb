# frozen_string_literal: true

require_relative "../analysis/heap_holders"
require_relative "judge"

module Rbsight
  module Diff
    # The holders of memory that keep more in the runs after than in those before, for whole runs.
    class HolderChanges
      Row = Struct.new(:steps, :change)
      LEAST_BYTES = 50_000
      LEAST_SHARE = 0.05

      def initialize(inputs)
        @before = inputs.before.map { Analysis::HeapHolders.new(_1.recorded) }
        @after = inputs.after.map { Analysis::HeapHolders.new(_1.recorded) }
      end

      # The largest growth first.
      def rows
        return [] if (@before + @after).any? { _1.tree.empty? }

        @after.last.to_a.filter_map { row(_1) }.sort_by { -_1.change.change }
      end

      private

      # It must have grown in every run.
      def row(holder)
        before = @before.map { retained(_1.tree, holder.node.path) }
        after = @after.map { retained(_1.tree, holder.node.path) }
        return if after.min - before.max < [LEAST_BYTES, before.max * LEAST_SHARE].max

        from = before.sum.fdiv(before.size)
        to = after.sum.fdiv(after.size)
        Row.new(holder.steps, Change.new(from, to, to - from, 0.0, nil, true))
      end

      # Blocks are not told apart, as their lines move from one version to the next.
      def retained(tree, path)
        found = path.reduce([tree.root]) do |nodes, step|
          nodes.flat_map { _1.children.values }.select { _1.name == step.name && _1.class_name == step.class_name }
        end
        found.sum(&:retained_bytes)
      end
    end
  end
end
