# frozen_string_literal: true

require_relative "activity"
require_relative "holders"

module Rbsight
  module Analysis
    # A sampled profile's waiting, by cause and by the application's line.
    class Waits
      Row = Struct.new(:kind, :line, :total_ns)
      HELD = %w[lock gvl pool join].freeze

      # The holders are looked for in `whole`.
      def initialize(tables, whole)
        @tables = tables
        @whole = whole
        @causes = Causes.new(tables)
        @spans = {}
      end

      # The longest first.
      def to_a
        @to_a ||= begin
          sums = Hash.new(0)
          waiting_rows.each do |stack, context, time|
            sums[[@causes.of(stack, context), @causes.lines.of(stack)]] += time
          end
          sums.map { |key, time| Row.new(*key, time) }.sort_by { [-_1.total_ns, _1.kind, _1.line.to_s] }
        end
      end

      # Of rows of one kind, taken together.
      def holders(*rows)
        kind = rows.first&.kind
        return [] unless kind && HELD.include?(kind)

        finder.of(kind, rows.flat_map { spans(kind).fetch(_1.line, []) }, rows.sum(&:total_ns))
      end

      def deadlocks = finder.deadlocks

      private

      attr_reader :tables

      def finder = @finder ||= Holders.new(@whole)

      def waiting_rows
        return [] unless tables.samples?

        table = tables.measurements
        waits = Column.from(tables.contexts.map { Activity::WAITING.include?(_1.state) ? 1 : 0 })
        ids = (waits.take(table.fetch("context")) * table.fetch("time")).rows_at_least(1)
        Model::ColumnTable.rows(table.transform_values { _1.take(ids) }, "stack", "context", "time")
      end

      def spans(kind)
        @spans[kind] ||= begin
          role = { "lock" => Spans::AWAITED, "join" => Spans::JOINED }[kind]
          all = Spans.read(tables, role ? tables.locks : tables.timeline)
          own = all.select { _1.role == role && @causes.of(_1.stack, _1.context) == kind }
          own.group_by { @causes.lines.of(_1.stack) }
        end
      end
    end
  end
end
