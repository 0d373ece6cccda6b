# frozen_string_literal: true

module Rbsight
  module Diff
    # Finds the methods that account for a change in time. The one that stands out most against the rest of the program
    # is set aside, and so on while one does. What is left is taken to be unchanged, and tells the machine's speed.
    class Causes
      # `part` leaves out the causes that were found before it. `merit` is twice the logarithm of its odds.
      Cause = Struct.new(:id, :kind, :part, :estimate, :merit)
      MOST = 12
      # A caller stands out nearly as well as the callee that changed. Within this share of the best, the deepest wins.
      CLOSE = 0.2
      # When Array#each takes longer, the code that calls it is the likelier reason.
      CORE_HANDICAP = 0.35
      CORE_ODDS = 3
      NEARLY_ALL = 0.9
      LARGEST_RIVAL = 0.75

      # `likeliest` is what stands out most after those that were `found`, though it may be noise.
      attr_reader :found, :likeliest, :remainder

      # `limits` has, for the [id, kind] of each candidate, the score above which it has changed.
      def initialize(tree, figures, noise, limits)
        @tree = tree
        @noise = noise
        @limits = limits
        @found = []
        @witnesses = {}
        @remainder = figures
        @whole = figures.whole.size
        @measured = figures.of_nodes(0..).at_least(1)
        search
        # An early one may have stood out only against those that were found after it.
        found.select! { stands_out?(@witnesses.fetch(_1.id, _1), remainder.whole) }
      end

      private

      def search
        loop do
          @outside = {}
          judged = @limits.keys.filter_map { |id, kind| judge(id, kind) }
          @likeliest = best(judged.reject { wraps_all?(_1) })
          cause = best(judged.select { changed?(_1) && !outdone?(_1) && without_rival?(_1, judged) })
          break if cause.nil? || found.size == MOST

          cause = named(cause)
          found << cause
          @remainder = remainder.without(@tree.nodes_of(cause.id, cause.kind))
        end
      end

      # A block or a method of Ruby's own may stand out where the method around it, which has the GC too, just fails to.
      def named(cause)
        outer = likeliest
        nameless = core?(cause.id) || @tree.functions[cause.id].name.start_with?("block ")
        return cause unless outer && nameless && !core?(outer.id) && within?(cause, outer)

        @witnesses[outer.id] = cause
        outer
      end

      def wraps_all?(cause) = cause.kind == :total && cause.part.size > @whole * NEARLY_ALL
      def outdone?(cause) = wraps_all?(cause) && likeliest&.estimate&.hint.to_f > cause.estimate.hint
      def limit(cause) = @limits.fetch([cause.id, cause.kind])
      def changed?(cause) = cause.estimate.score > limit(cause)
      def stands_out?(cause, rest) = @noise.estimate(cause.part, rest).score > limit(cause)
      def same_way?(one, other) = (one.estimate.excess * other.estimate.excess).positive?
      def core?(id) = @tree.functions[id].core?

      # That a large method got slower makes the others look faster. So each must also stand out without such a rival.
      def without_rival?(cause, judged)
        sizes = cause.part.size..(@whole * LARGEST_RIVAL)
        rival = judged.select { sizes.cover?(_1.part.size) && !same_way?(_1, cause) }.max_by(&:merit) or return true
        stands_out?(cause, remainder.whole - cause.part - rival.part)
      end

      def judge(id, kind)
        part = remainder.of(id, kind)
        estimate = @noise.estimate(part, remainder.whole - part)
        return unless estimate.hint.positive?

        evidence = (estimate.hint * (core?(id) ? CORE_HANDICAP : 1))**2
        Cause.new(id, kind, part, estimate, evidence + prior(part.size / @whole) - (core?(id) ? CORE_ODDS : 0))
      end

      # Among many small methods one always stands out by chance, and one that is all of the program explains nothing.
      def prior(share) = (2 * Math.log(share)) + Math.log(1.03 - share)

      def best(causes)
        top = causes.max_by(&:merit) or return
        least = top.merit - [top.merit * CLOSE, 0.5].max
        close = causes.select { _1.merit >= least }
        deepest = close.select { _1.equal?(top) || within?(_1, top) }.max_by { [depths[_1.id], _1.merit] } || top
        chosen = caller_of(deepest, causes) || deepest
        causes.find { home_of?(_1, chosen) } || chosen
      end

      # For a method of Ruby's own, the one that makes nearly all of its calls and does little else.
      def caller_of(cause, causes)
        return unless core?(cause.id)

        sizes = (cause.part.size * NEARLY_ALL)..(cause.part.size * 2)
        callers = causes.select { _1.kind == :total && !core?(_1.id) && sizes.cover?(_1.part.size) }
        callers.max_by(MOST) { depths[_1.id] }.find { within?(cause, _1) }
      end

      # A method's name says more than that of its block.
      def home_of?(cause, block)
        inner = @tree.functions[block.id].name
        cause.kind == :total && cause.part.size <= @whole * NEARLY_ALL && inner.start_with?("block ") &&
          inner.end_with?(" in #{@tree.functions[cause.id].name}") && within?(block, cause)
      end

      # Whether it changed the same way, and nearly all of it lies under the other.
      def within?(inner, outer)
        return false unless outer.kind == :total && same_way?(inner, outer)

        outside(outer.id).sizes(inner.kind)[inner.id] <= inner.part.size * (1 - NEARLY_ALL)
      end

      # Only the last is kept, as each is as large as the profiles.
      def outside(id)
        @outside = { id => remainder.without(@tree.nodes_of(id, :total)) } unless @outside.key?(id)
        @outside.fetch(id)
      end

      # Each method's mean depth, in hundredths.
      def depths
        @depths ||= begin
          paths = @tree.outermost * @tree.parents.sum_up(@measured)
          @tree.own(paths * @tree.parents.sum_down((paths * 0) + 100)) / @tree.own(paths)
        end
      end
    end
  end
end
