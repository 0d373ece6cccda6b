# frozen_string_literal: true

module Rbsight
  module Diff
    # Finds the methods that account for a change in time. The one that stands out most against the rest of the program
    # is set aside, and so on while one does. What is left is taken to be unchanged, and tells the machine's speed.
    class Causes
      # `part` leaves out the causes that were found before it.
      Cause = Struct.new(:id, :kind, :part, :estimate)
      MOST = 12
      # A caller stands out nearly as well as the callee that changed. Within this share of the best, the deepest wins.
      CLOSE = 0.9
      # When Array#each takes longer, the code that calls it is the likelier reason.
      CORE_HANDICAP = 0.6
      USUAL_CHANGE = 0.1

      # `likeliest` is what stands out most after those that were `found`, though it may be noise.
      attr_reader :found, :likeliest, :remainder

      # `candidates` are [id, kind] pairs, and `limit` is the score above which one has changed.
      def initialize(tree, figures, noise, candidates, limit)
        @tree = tree
        @noise = noise
        @found = []
        @remainder = figures
        @weights = figures.of_nodes(0..).at_least(1)
        search(candidates, limit)
      end

      private

      def search(candidates, limit)
        loop do
          judged = candidates.map { judge(*_1) }.select { _1.estimate.score.positive? }
          changed = judged.select { _1.estimate.score > limit }
          break @likeliest = best(judged) { likelihood(_1) } if changed.empty? || found.size == MOST

          found << (cause = best(changed) { _1.estimate.score })
          @remainder = remainder.without(@tree.nodes_of(cause.id, cause.kind))
        end
      end

      def judge(id, kind)
        part = remainder.of(id, kind)
        Cause.new(id, kind, part, @noise.estimate(part, remainder.whole - part))
      end

      def core?(cause) = @tree.functions[cause.id].core?

      # Among many small methods, one always stands out by chance: so a score counts as far as it was precise.
      def likelihood(cause)
        size = cause.part.amounts.sum / cause.part.amounts.size
        cause.estimate.score / Math.hypot(1, cause.estimate.deviation / (size * USUAL_CHANGE))
      end

      def best(causes)
        merits = causes.map { [_1, yield(_1) * (core?(_1) ? CORE_HANDICAP : 1)] }
        top, most = merits.max_by(&:last)
        close = merits.select { |_, merit| merit >= most * CLOSE }.map(&:first)
        deepest = close.select { _1.equal?(top) || within?(_1, top) }.max_by { [depths[_1.id], yield(_1)] }
        chosen = caller_of(deepest, causes) || deepest
        close.find { home_of?(_1, chosen) } || chosen
      end

      # For a method of Ruby's own, the one that makes nearly all of its calls and does little else.
      def caller_of(cause, causes)
        return unless cause && core?(cause)

        size = cause.part.amounts.sum
        callers = causes.select { _1.kind == :total && !core?(_1) && _1.part.amounts.sum.between?(size * 0.9, size * 2) }
        callers.max_by(MOST) { depths[_1.id] }.find { within?(cause, _1) }
      end

      # A method's name says more than that of its block.
      def home_of?(cause, block)
        names = [cause, block].map { @tree.functions[_1.id].name }
        cause.kind == :total && names.last.start_with?("block ") && names.last.end_with?(" in #{names.first}")
      end

      # Whether it changed the same way, and nearly all of it lies under the other.
      def within?(inner, outer)
        return false unless outer.kind == :total && inner.estimate.excess * outer.estimate.excess >= 0

        @outside = [outer, remainder.without(@tree.nodes_of(outer.id, :total))] unless @outside&.first.equal?(outer)
        @outside.last.sizes(inner.kind)[inner.id] * 10 <= inner.part.amounts.sum
      end

      # Each method's mean depth.
      def depths
        @depths ||= begin
          paths = @tree.outermost * @tree.parents.sum_up(@weights)
          @tree.own(paths * @tree.parents.sum_down((paths * 0) + 100)) / @tree.own(paths)
        end
      end
    end
  end
end
