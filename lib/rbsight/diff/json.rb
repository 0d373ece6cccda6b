# frozen_string_literal: true

require "json"
require_relative "sections"

module Rbsight
  module Diff
    # A comparison for scripts. Its fields are public interface: docs/reports.md lists them.
    class Json
      NAMES = { "site_calls" => "calls" }.freeze

      def initialize(comparison, limit: nil, outlook: nil)
        @comparison = comparison
        @main = comparison.main
        @limit = limit&.nonzero?
        @outlook = outlook
      end

      def write(io)
        functions = limited(comparison.rows).map { function(_1) }
        io.write(JSON.generate({ **subject, **outcome, by: groups, holders:, functions: }), "\n")
      end

      private

      attr_reader :comparison, :main

      def limited(rows) = rows.first(@limit&.clamp(0, rows.size) || rows.size)
      def finite(number) = (number.round(6) if number.finite?)
      def plain(number) = number == number.round ? number.round : number
      def by_metric(changes) = changes.to_h { |metric, change| [NAMES.fetch(metric, metric), figures(change)] }

      def figures(change)
        change.to_h.slice(:before, :after, :change, :error).transform_values { plain(_1) }
              .merge(significant: change.significant)
      end

      def subject
        inputs = comparison.inputs
        { mode: comparison.tables.mode, measure: comparison.tables.measure, metric: main.metric,
          per: main.work.keys, before: inputs.before.map(&:name), after: inputs.after.map(&:name),
          filters: inputs.filters, notes: Summary.new(comparison).notes }
      end

      def outcome
        low, high = main.interval
        { verdict: comparison.verdict, significant: comparison.verdict != :unchanged,
          change: finite(comparison.established), low: finite(low), high: finite(high),
          margin: finite(high - main.total.share), more_seconds: @outlook&.more_seconds,
          totals: by_metric([main, *comparison.others].to_h { [_1.metric, _1.total] }) }
      end

      def holders
        limited(comparison.holders).map { { path: Analysis::HeapHolders.words(_1.steps), retained_bytes: figures(_1.change) } }
      end

      def groups
        breakdown = comparison.breakdown or return []
        limited(breakdown.rows).map do |row|
          entries = row.counts&.then { { before: plain(_1.first), after: plain(_1.last) } }
          { key: breakdown.key, value: row.value, entries:, **by_metric(row.changes) }
        end
      end

      def function(row)
        changes = { cause: row.cause && Sections::KINDS[row.cause], self: figures(row.own), total: figures(row.total) }
        row.function.to_h.slice(:name, :file, :line, :kind).merge(changes, by_metric(row.others))
      end
    end
  end
end
