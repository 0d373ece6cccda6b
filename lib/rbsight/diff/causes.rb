# frozen_string_literal: true

module Rbsight
  module Diff
    # Finds the methods that account for a change. The one whose share of the whole moved most, by Pearson's χ², is set
    # aside with what it calls, and so on until little is left to explain. Shares do not follow the machine's speed,
    # and a caller that only passes a change on scores less than its callee, as it has other work too.
    class Causes
      Cause = Struct.new(:id, :kind, :score)
      MOST = 5
      ENOUGH = 0.8
      # A cause has at least this share of the change.
      LEAST = 0.1
      # Among those with this share of the best score, the user's own method is named: it is the one to be changed.
      RIVAL = 0.5
      # Scores this close are the same but for noise.
      TIE = 0.95

      def initialize(tree, changes)
        @tree = tree
        @changes = changes
        @sign = changes.total.change <=> 0
      end

      def to_a
        before, after = @changes.sides
        change = (after.sum - before.sum) * @sign
        found = []
        while found.size < MOST && (after.sum - before.sum) * @sign > change * (1 - ENOUGH)
          cause = best(candidates(before, after, change * LEAST, found)) or break
          found << cause
          nodes = @tree.nodes_of(cause.id, cause.kind)
          before = nodes.choose(0, before)
          after = nodes.choose(0, after)
        end
        found
      end

      private

      # Noise leaves something to explain in any comparison, so only the first cause need not be significant by itself.
      def candidates(before, after, least, found)
        wholes = [before.sum.to_f, after.sum.to_f]
        Changes::KINDS.flat_map do |kind|
          from = @tree.by_method(before, kind)
          to = @tree.by_method(after, kind)
          ids = ((to - from) * @sign).rows_at_least([least.ceil, 1].max).to_a - found.map(&:id)
          ids.select { confirmed?(@changes.of(_1, kind), found) }
             .map { Cause.new(_1, kind, score(from[_1], to[_1], wholes[0], wholes[1])) }
        end
      end

      def confirmed?(change, found)
        (change.change * @sign).positive? && (found.empty? || @changes.judge.significant_among({ only: change }).any?)
      end

      # Zero for a method whose share stayed, or moved against the whole.
      def score(from, to, all_from, all_to)
        cross = ((to * all_from) - (from * all_to)) * @sign
        part = from + to
        rest = all_from + all_to - part
        cross.positive? && rest > part * 1e-9 ? (cross**2) / (part * rest) : 0.0
      end

      # If no share moved, all changed alike, and the method with the most work of its own explains the most.
      def best(causes)
        top = causes.map(&:score).max or return
        return causes.select { _1.kind == :own }.max_by { @changes.of(_1.id, :own).change.abs } if top.zero?

        by_remoteness = causes.select { _1.score >= top * RIVAL }.group_by { remoteness(_1) }
        rivals = by_remoteness.fetch(by_remoteness.keys.min)
        tie = rivals.map(&:score).max * TIE
        rivals.select { _1.score >= tie }.max_by { [@tree.depths[_1.id], _1.kind == :own ? 1 : 0] }
      end

      # For all that runs under it, a method's name says more than that of its block.
      def remoteness(cause)
        function = @tree.functions[cause.id]
        return 4 if function.core?

        block = cause.kind == :total && function.name.start_with?("block ")
        (Model::SourcePath.origin(function.file) == :app ? 0 : 2) + (block ? 1 : 0)
      end
    end
  end
end
