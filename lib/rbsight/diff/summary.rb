# frozen_string_literal: true

require_relative "../report/heading"

module Rbsight
  module Diff
    # A comparison in words, for the text and the page alike.
    class Summary
      NOUNS = { "bytes" => "allocated bytes", "allocations" => "allocated objects", "misses" => "cache misses",
                "site_calls" => "calls" }.freeze
      VERDICTS = { true => { worse: "Slower", better: "Faster" }, false => { worse: "Up", better: "Down" } }.freeze

      # From ten times as much, a factor reads better.
      def self.ratio(change, before)
        return change.zero? ? "0.0%" : "new" if before.zero?

        share = change.fdiv(before)
        share >= 9 ? "×#{Units.count((share + 1).round)}" : format("%+.1f%%", share * 100).sub(/\A.(?=0\.0%)/, "")
      end

      def initialize(comparison)
        @comparison = comparison
        @main = comparison.main
      end

      def title
        sides = [inputs.before, inputs.after].map { _1.one? ? _1.first.name : "#{_1.first.name} and #{_1.size - 1} more" }
        "rbsight diff, #{noun(main.metric)}: #{sides.join(" → ")}"
      end

      def verdict
        case comparison.verdict
        when :unchanged then "No significant change."
        when :mixed then "Some methods changed, but the whole did not."
        else "#{VERDICTS.fetch(main.timed?).fetch(comparison.verdict)}#{extent}."
        end
      end

      def paragraphs = [total, *comparison.others.map { other_total(_1) }, speed, advice].compact
      def notes = inputs.notes

      def noun(metric)
        return Report::Heading::MEASURES.fetch(comparison.tables.measure) if metric == "time"

        NOUNS.fetch(metric) { metric.tr("_", " ") }
      end

      private

      attr_reader :comparison, :main

      def inputs = comparison.inputs
      def single? = inputs.sides.freedom < 2

      def extent
        share = comparison.established
        return ", from none" unless share.finite?

        " by #{"about " unless main.established == main.total.change}#{format("%.1f", share.abs * 100)}%"
      end

      def movement(change, metric)
        amounts = [change.before, change.after].map { Units.amount(_1, metric) }
        "#{amounts.join(" → ")} (#{Summary.ratio(change.change, change.before)})"
      end

      def total
        text = "Total#{", as a mean of the runs" if inputs.sides.freedom.positive?}: #{movement(main.total, main.metric)}"
        return "#{text}." if main.total.change.zero? || !main.margin.finite?

        "#{text}, which is #{main.total.significant ? "more" : "less"} than the " \
          "#{format("%.*f", main.margin < 0.1 ? 1 : 0, main.margin * 100)}% by which " \
          "#{single? ? "single runs may" : "these runs could"} differ by chance."
      end

      def other_total(changes)
        same = "#{Units.amount(changes.total.after, changes.metric)}, unchanged" if changes.total.change.zero?
        "#{noun(changes.metric).capitalize}: #{same || movement(changes.total, changes.metric)}."
      end

      def speed
        return "Most of the program changed. A change of machine, or of its load, would look the same." if main.widespread?
        return if main.speed == 1

        "#{main.causes.any? ? "The rest of the program" : "The program as a whole"} took " \
          "#{format("%.1f", (main.speed - 1).abs * 100)}% #{main.speed > 1 ? "more" : "less"} time. That is put " \
          "down to the machine, and taken out of the adjusted changes."
      end

      def advice
        return unless main.timed? && single? && !main.significant?

        "Repeated runs can show smaller changes: rbsight diff --before a b c --after d e f"
      end
    end
  end
end
