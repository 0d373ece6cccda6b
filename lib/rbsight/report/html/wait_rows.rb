# frozen_string_literal: true

require_relative "../../analysis/waits"
require_relative "../wait_words"

module Rbsight
  module Report
    module Html
      # The rows of the waits report, and the row to which each stack that waits in a context belongs. The page adds up
      # their times under its filters.
      class WaitRows
        # The longest waits get their holders, which take a while to find.
        HELD_ROWS = 20
        HOLDERS = 3

        def initialize(view, columns, files)
          @view = view
          @columns = columns
          @files = files
        end

        # This adds to the columns.
        def to_a
          groups = grouped_pairs
          rows = groups.values.each_with_index.flat_map { |pairs, id| pairs.map { [*_1, id] } }
          @columns.add(%w[stack context row].each_with_index.to_h { |name, at| ["waits.#{name}", rows.map { _1[at] }] })
          groups.keys.map { row(_1) }
        end

        private

        def tables = @columns.tables

        def grouped_pairs
          return {} unless tables.samples?

          causes = Analysis::Causes.new(tables)
          waiting_pairs.group_by { |stack, context| key(causes.of(stack, context), causes.lines.of(stack)) }
        end

        def waiting_pairs
          waiting = Column.from(tables.contexts.map { Analysis::Activity::WAITING.include?(_1.state) ? 1 : 0 })
          [tables.measurements, tables.timeline, tables.entry_samples].flat_map do |table|
            ids = waiting.take(table.fetch("context")).rows_at_least(1)
            Model::ColumnTable.rows(table.transform_values { _1.take(ids) }, "stack", "context")
          end.uniq
        end

        def key(kind, line) = Analysis::Causes::ANYWHERE.include?(kind) ? [kind] : [kind, line.function, line.number]

        def row(key)
          kind, function, line = key
          { kind:, doing: WaitWords::DOING.fetch(kind), holders: holders.fetch(key, []), **place(function, line) }
        end

        def place(function, line)
          { name: function&.name, file: @files.id(function && !function.core? ? function.file : nil), line: line || 0 }
        end

        def holders
          @holders ||= begin
            waits = Analysis::Waits.new(@view.tables, @view.unfiltered)
            groups = waits.to_a.select { Analysis::Waits::HELD.include?(_1.kind) }.group_by { key(_1.kind, _1.line) }
            groups.max_by(HELD_ROWS) { |_, rows| rows.sum(&:total_ns) }.to_h.transform_values { holders_of(waits, _1) }
          end
        end

        def holders_of(waits, rows)
          whole = rows.sum(&:total_ns)
          waits.holders(*rows).first(HOLDERS).select { _1.total_ns * 20 >= whole }.map do |holder|
            { text: WaitWords.holder(holder), totalNs: holder.total_ns,
              **place(holder.line.function, holder.line.number) }
          end
        end
      end
    end
  end
end
