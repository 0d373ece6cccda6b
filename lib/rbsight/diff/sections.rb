# frozen_string_literal: true

require_relative "summary"

module Rbsight
  module Diff
    # The short tables of a comparison, for the text and the page alike.
    class Sections
      Section = Struct.new(:title, :headings, :lines, :left_out)
      # `change` is the adjusted one, and `direction` is :worse or :better where that is significant.
      Line = Struct.new(:function, :place, :change, :direction, :cells)
      LINES = 15
      OTHER_LINES = 5
      KINDS = { own: "self", total: "total" }.freeze

      def self.place(function) = SourcePath.place(function.file, function.line)

      # Without a `limit` each table has its usual length; 0 means no limit.
      def initialize(comparison, limit)
        @comparison = comparison
        @main = comparison.main
        @summary = Summary.new(comparison)
        @limit = limit
      end

      def to_a = [leaders, own_changes, *comparison.others.map { other_changes(_1) }].reject { _1.lines.empty? }

      private

      attr_reader :comparison, :main

      def leaders
        causes = main.causes.empty? ? [main.likeliest].compact : main.causes
        lines = causes.map { line(main, _1.id, _1.kind, KINDS.fetch(_1.kind)) }
        title = main.causes.empty? ? "What stands out most, though within noise" : "What accounts for it"
        Section.new(title, headings(main), lines, 0)
      end

      def own_changes
        rows = comparison.rows.reject { _1.own.change.zero? }
        subject = comparison.tables.mode == :sites ? "each site's" : "each method's own"
        section("Changes in #{subject} #{@summary.noun(main.metric)} (* beyond noise)", main,
                rows.sort_by { [_1.own.significant ? 0 : 1, -_1.own.adjusted.abs, _1.id] }, LINES)
      end

      def other_changes(changes)
        rows = comparison.rows.select { _1.others.fetch(changes.metric).significant }
        section("Changes in #{@summary.noun(changes.metric)}", changes,
                rows.sort_by { [-_1.others.fetch(changes.metric).change.abs, _1.id] }, OTHER_LINES)
      end

      def section(title, changes, rows, usual)
        shown = rows.first((@limit || usual).clamp(0, rows.size).nonzero? || rows.size)
        Section.new(title, headings(changes), shown.map { line(changes, _1.id, :own) }, rows.size - shown.size)
      end

      # Beside a time, the calls tell whether a method ran more often or more slowly.
      def calls_beside(changes) = (comparison.others.find { _1.metric == "calls" } if changes.equal?(main))

      def headings(changes)
        calls = "calls" if calls_beside(changes)
        ["before", "after", "change", changes.adjusts? ? "adjusted" : "", calls, ""].compact
      end

      def line(changes, id, kind, mark = nil)
        change = changes.of(id, kind)
        function = comparison.tree.functions[id]
        calls = calls_beside(changes)&.of(id, :own)&.then { _1.change.zero? ? "same" : ratio(_1) }
        mark ||= change.significant ? "*" : ""
        direction = change.adjusted.negative? ? :better : :worse
        Line.new(function, Sections.place(function), change.adjusted, (direction if change.significant),
                 [*amounts(change, changes.metric), ratio(change), calls, mark].compact)
      end

      def ratio(change) = change.after.zero? ? "gone" : Summary.ratio(change.adjusted, change.before)

      def amounts(change, metric)
        [Units.amount(change.before, metric), Units.amount(change.after, metric),
         "#{change.change.negative? ? "-" : "+"}#{Units.amount(change.change.abs, metric)}"]
      end
    end
  end
end
