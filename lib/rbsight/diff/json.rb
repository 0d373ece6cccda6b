# frozen_string_literal: true

require_relative "sections"

module Rbsight
  module Diff
    # A comparison for scripts. Its fields are public interface: docs/diff.md lists them.
    class Json
      NAMES = { "site_calls" => "calls" }.freeze

      def initialize(comparison, limit: nil)
        @comparison = comparison
        @main = comparison.main
        @limit = limit&.nonzero?
      end

      def write(io) = io.write(Native.json(document), "\n")

      private

      attr_reader :comparison, :main

      def name(metric) = NAMES.fetch(metric, metric)
      def finite(number) = (number.round(6) if number.finite?)

      def document
        rows = comparison.rows
        { **subject, **outcome, functions: rows.first(@limit&.clamp(0, rows.size) || rows.size).map { function(_1) } }
      end

      def subject
        inputs = comparison.inputs
        { mode: comparison.tables.mode, measure: comparison.tables.measure, metric: name(main.metric),
          before: inputs.before.map(&:name), after: inputs.after.map(&:name), notes: inputs.notes }
      end

      def outcome
        { verdict: comparison.verdict, significant: main.significant?, change: finite(comparison.established),
          margin: finite(main.margin), speed: finite(main.speed),
          totals: [main, *comparison.others].to_h { [name(_1.metric), _1.total.to_h] } }
      end

      def function(row)
        others = row.others.to_h { |metric, change| [name(metric), change.to_h] }
        row.function.to_h.slice(:name, :file, :line, :kind)
           .merge({ cause: row.cause && Sections::KINDS[row.cause], self: row.own.to_h, total: row.total.to_h }, others)
      end
    end
  end
end
