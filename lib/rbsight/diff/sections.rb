# frozen_string_literal: true

require_relative "../report/holder_notes"
require_relative "summary"

module Rbsight
  module Diff
    # The short tables of a comparison, for the text and the page alike.
    class Sections
      include Wording

      # `subject` heads the names: "method", or the key of a breakdown.
      Section = Struct.new(:title, :subject, :headings, :lines, :left_out)
      Line = Struct.new(:name, :place, :change, :cells) do
        def direction = ({ 1 => :worse, -1 => :better }[change.change <=> 0] if change.significant)
      end
      LINES = 15
      OTHER_LINES = 5
      KINDS = { own: "self", total: "total" }.freeze
      # Of the normal distribution, for 95%.
      ERRORS = 1.96

      # Without a `limit` each table has its usual length; 0 means no limit.
      def initialize(comparison, limit)
        @comparison = comparison
        @main = comparison.main
        @limit = limit
      end

      # [the tables that give the answer, those that give the details]
      def to_a
        answer = [causes, breakdown, holders].compact
        details = [own_changes, *comparison.others.map { other_changes(_1) }].compact
        [answer.reject { _1.lines.empty? }, details.reject { _1.lines.empty? }]
      end

      private

      attr_reader :comparison, :main

      def name_of(changes) = noun(changes.metric, comparison.tables)
      def shown(rows, usual) = rows.first((@limit || usual).clamp(0, rows.size).nonzero? || rows.size)
      def star(change) = change.significant ? "*" : ""

      def causes
        lines = comparison.causes.map { line(main, _1.id, _1.kind, KINDS.fetch(_1.kind)) }
        Section.new("What accounts for it", "method", headings(main), lines, 0)
      end

      def holders
        lines = shown(comparison.holders, OTHER_LINES).map do |row|
          change = row.change
          Line.new(Report::HolderNotes.path(row.steps), nil, change,
                   [amount(change.before, "bytes"), amount(change.after, "bytes"), signed(change, "bytes")])
        end
        Section.new("Holders that grew", "holder", %w[before after change], lines, comparison.holders.size - lines.size)
      end

      def own_changes
        rows = comparison.rows.reject { _1.own.change.zero? }
                         .sort_by { [_1.own.significant ? 0 : 1, -_1.own.change.abs, _1.id] }
        subject = main.metric == "misses" ? "each site's" : "each method's own"
        section("Changes in #{subject} #{name_of(main)} (* significant)", main, rows, LINES)
      end

      def other_changes(changes)
        rows = comparison.rows.select { _1.others.fetch(changes.metric).significant }
        section("Changes in #{name_of(changes)}", changes,
                rows.sort_by { [-_1.others.fetch(changes.metric).change.abs, _1.id] }, OTHER_LINES)
      end

      def section(title, changes, rows, usual)
        lines = shown(rows, usual).map { line(changes, _1.id, :own) }
        Section.new(title, "method", headings(changes), lines, rows.size - lines.size)
      end

      # Beside a time, the calls tell whether a method ran more often or more slowly.
      def calls_beside(changes) = (comparison.others.find { _1.metric == "calls" } if changes.equal?(main))
      def errors?(changes) = changes.equal?(main) && largest_error.positive?
      def largest_error = @largest_error ||= comparison.rows.map { _1.own.error }.max.to_f

      def headings(changes)
        ["before", "after", "change", ("error" if errors?(changes)), "", ("calls" if calls_beside(changes)), ""].compact
      end

      def line(changes, id, kind, mark = nil)
        change = changes.of(id, kind)
        function = comparison.tree.functions[id]
        error = "±#{amount(change.error * ERRORS, changes.unit)}" if errors?(changes)
        calls = calls_beside(changes)&.of(id, :own)&.then { _1.change.zero? ? "same" : ratio(_1) }
        Line.new(function.name, Model::SourcePath.place(function.file, function.line), change,
                 [amount(change.before, changes.unit), amount(change.after, changes.unit),
                  signed(change, changes.unit), error,
                  ratio(change), calls, mark || star(change)].compact)
      end

      def breakdown
        groups = comparison.breakdown or return
        metrics = groups.rows.take(1).flat_map { _1.changes.keys }.grep_v(/\Aretained/) - [main.metric]
        counts = entry_nouns(groups.key).last if groups.counted?
        headings = [counts ? "each" : name_of(main), "", "", *metrics.map { NOUNS.fetch(_1, _1) }, *counts]
        lines = shown(groups.rows, LINES).map { group_line(_1, metrics) }
        Section.new("By #{groups.key}", groups.key, headings, lines, groups.rows.size - lines.size)
      end

      def group_line(row, metrics)
        change = row.changes.fetch(main.metric)
        counts = row.counts&.then { |both| both.sum.zero? ? "" : both.map { amount(_1, "count") }.join(" → ") }
        Line.new(row.value, nil, change, [movement(change, main.unit), ratio(change), star(change),
                                          *metrics.map { movement(row.changes.fetch(_1), comparison.tables.unit(_1)) },
                                          *counts])
      end
    end
  end
end
