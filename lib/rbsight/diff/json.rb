# frozen_string_literal: true

require "json"

module Rbsight
  module Diff
    # A comparison for scripts. Its fields are public interface: docs/diff.md lists them.
    class Json
      NAMES = { "site_calls" => "calls" }.freeze
      KINDS = { own: "self", total: "total" }.freeze

      def initialize(comparison, limit: nil)
        @comparison = comparison
        @main = comparison.main
        @limit = limit&.nonzero?
      end

      def write(io) = io.write(JSON.generate(document), "\n")

      private

      attr_reader :comparison, :main

      def name(metric) = NAMES.fetch(metric, metric)
      def text(name) = name.dup.force_encoding(Encoding::UTF_8).scrub
      def finite(number) = (number.round(6) if number.finite?)

      def document
        inputs = comparison.inputs
        { mode: comparison.tables.mode, measure: comparison.tables.measure, metric: name(main.metric),
          before: inputs.before.map { text(_1.name) }, after: inputs.after.map { text(_1.name) },
          verdict: comparison.verdict, significant: main.significant?, change: finite(comparison.established),
          margin: finite(main.margin), speed: finite(main.speed),
          totals: [main, *comparison.others].to_h { [name(_1.metric), _1.total.to_h] },
          notes: inputs.notes.map { text(_1) },
          functions: comparison.rows.first(@limit || comparison.rows.size).map { function(_1) } }
      end

      def function(row)
        { **row.function.to_h.slice(:name, :file, :line, :kind), cause: KINDS[row.cause],
          self: row.own.to_h, total: row.total.to_h, **row.others.to_h { [name(_1), _2.to_h] } }
      end
    end
  end
end
