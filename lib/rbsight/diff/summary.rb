# frozen_string_literal: true

require_relative "../report/heading"

module Rbsight
  module Diff
    # A comparison in words, for the text and the page alike.
    class Summary
      NOUNS = { "bytes" => "allocated bytes", "allocations" => "allocated objects", "misses" => "cache misses",
                "site_calls" => "calls" }.freeze
      VERDICTS = { true => { worse: "Slower", better: "Faster" }, false => { worse: "Up", better: "Down" } }.freeze
      WIDESPREAD = "Most of the program changed. Another machine, or another load on it, would look the same."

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

      def title = "rbsight diff, #{noun(main.metric)}: #{names(inputs.before)} → #{names(inputs.after)}"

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
      def names(side) = side.one? ? side.first.name : "#{side.first.name} and #{side.size - 1} more"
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
        text = "#{inputs.sides.freedom.zero? ? "Total" : "Mean total"}: #{movement(main.total, main.metric)}#{evened}"
        return "#{text}." if main.total.change.zero? || !main.margin.finite?
        return "#{text}. That is beyond noise, as the number of calls changed with it." if main.shown_by_calls?

        margin = "#{format("%.*f", main.margin < 0.1 ? 1 : 0, main.margin * 100)}%"
        "#{text}. #{judgement}: #{single? ? "single runs may" : "these runs could"} differ by #{margin}."
      end

      def evened
        measured, even = [main.total.change, main.total.adjusted].map { Summary.ratio(_1, main.total.before) }
        ", or #{even} at the same processor speed" if even != measured
      end

      def judgement
        return "That is beyond noise" if main.total.significant

        main.significant? ? "That alone could be noise" : "That is within noise"
      end

      def other_total(changes)
        same = "#{Units.amount(changes.total.after, changes.metric)}, unchanged" if changes.total.change.zero?
        "#{noun(changes.metric).capitalize}: #{same || movement(changes.total, changes.metric)}."
      end

      def speed
        return WIDESPREAD if main.widespread?
        return if (main.speed - 1).abs <= 0.0005

        "Code that does not stand out ran for #{format("%.1f", (main.speed - 1).abs * 100)}% " \
          "#{main.speed > 1 ? "more" : "less"} time. That is put down to the machine, and taken out of the adjusted " \
          "changes."
      end

      def advice
        return unless main.timed? && single? && !main.significant?

        "Repeated runs can show smaller changes: rbsight diff --before a b c --after d e f"
      end
    end
  end
end
