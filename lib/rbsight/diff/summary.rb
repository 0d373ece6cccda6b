# frozen_string_literal: true

require_relative "wording"

module Rbsight
  module Diff
    # A comparison in words, for the text and the page alike.
    class Summary
      include Wording

      VERDICTS = { true => { worse: "Slower", better: "Faster" }, false => { worse: "Up", better: "Down" } }.freeze
      MOST_LISTED = 3

      # What `rbsight compare` adds.
      attr_reader :outlook

      def initialize(comparison, outlook = nil)
        @comparison = comparison
        @main = comparison.main
        @outlook = outlook
      end

      def title
        "rbsight #{outlook ? "compare" : "diff"}, #{noun(main.metric, comparison.tables)}#{per}: " \
          "#{names(inputs.before)} → #{names(inputs.after)}"
      end

      def verdict
        return "#{extent}#{per}#{", #{range}" if uncertain?}." if main.total.significant
        return no_change unless mixed?

        "Some methods changed, but the whole #{uncertain? ? "is unclear: #{range}" : "did not"}."
      end

      # The interval of the total.
      def range
        low, high = main.interval
        high.finite? ? "between #{share(low)} and #{share(high)}" : "at least #{share(low)}"
      end

      def paragraphs
        filters = "Filters: #{inputs.filters.join(" ")}" if inputs.filters.any?
        [filters, total, *comparison.others.map { other_total(_1) }, (entries unless work.whole?), advice].compact
      end

      def notes = [*inputs.notes, unshared, order].compact

      private

      attr_reader :comparison, :main

      def inputs = comparison.inputs
      def work = main.work
      def units(changes = main) = changes.work.shared.map(&:first).uniq.map { entry_nouns(_1) }
      def per(changes = main) = changes.work.whole? ? "" : " per #{units(changes).map(&:first).join(" or ")}"
      def names(side) = side.map(&:name).uniq.then { _1.one? ? _1.first : "#{_1.first} and #{_1.size - 1} more" }
      def mixed? = comparison.verdict == :mixed
      def single_timed? = main.timed? && !main.judge.repeated?
      def uncertain? = !single_timed? && main.interval.uniq.size > 1 && main.interval.first.finite?
      def means(values) = main.judge.sides(values).map { Statistics.mean(_1) }

      def extent
        word = VERDICTS.fetch(main.timed?).fetch(comparison.verdict)
        share = comparison.established
        return "#{word} from none" if share.infinite?

        "#{word} by #{percent(share).sub("×", "a factor of ")}"
      end

      def no_change
        return "No significant change." unless outlook && (uncertain? || main.timed?)
        return "No change beyond #{percent(main.interval.map(&:abs).max)}#{per}." if outlook&.narrow

        "Cannot tell#{": #{range}" if uncertain?}."
      end

      def total
        counts = [inputs.before.size, inputs.after.size]
        subject = counts.max == 1 ? "Total" : "Mean of #{counts.uniq.join(" and ")} runs#{" each" if counts.uniq.one?}"
        text = "#{subject}: #{movement(main.total, main.unit)}#{per}"
        return "#{text}." if main.total.significant || main.total.change.zero?

        "#{text} (#{ratio(main.total)}#{", #{range}" if uncertain? && !outlook && !mixed?})."
      end

      def other_total(changes)
        total = changes.total
        figures = total.change.zero? ? amount(total.after, changes.unit) : movement(total, changes.unit)
        "#{noun(changes.metric, comparison.tables).capitalize}: #{figures}#{per(changes)}" \
          "#{total.change.zero? ? ", unchanged" : " (#{ratio(total)})"}."
      end

      def entries
        counts = means(work.counts.map { _1.values.sum }).map { Report::Units.count(_1.round) }
        ["#{units.map(&:last).join(" and ").capitalize}: #{counts.join(" → ")}.", *outside].join(" ")
      end

      def outside
        amounts = means(work.outside(main.metric))
        return if amounts.sum * 100 <= means(inputs.runs.map { _1.by_context(main.metric).sum }).sum

        "Left out is what ran outside them: #{amounts.map { amount(_1, main.unit) }.join(" → ")} (see --whole-run)."
      end

      def advice
        more = outlook&.more_seconds
        return "About #{more} more seconds would tell: --max-time #{outlook&.seconds.to_i + more}s" if more
        return if !single_timed? || main.total.change.zero?

        "#{inputs.runs.size == 2 ? "Single" : "So few"} runs can differ by #{format("%g", main.judge.drift * 100)}% " \
          "with no change (--drift). For a closer answer, #{outlook ? "allow more time" : "use rbsight compare"}."
      end

      def unshared
        values = work.unshared.map(&:last).sort
        more = "#{values.size - MOST_LISTED} more" if values.size > MOST_LISTED
        "Left out, as not every run has them: #{[*values.first(MOST_LISTED), *more].join(", ")}." if values.any?
      end

      def order
        return unless main.timed? && main.judge.repeated? && main.total.significant && !inputs.in_turns?

        "The runs were not recorded in turns, so a change in the machine's speed would look the same."
      end
    end
  end
end
