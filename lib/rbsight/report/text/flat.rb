# frozen_string_literal: true

require_relative "../../analysis/calling_lines"
require_relative "base"

module Rbsight
  module Report
    module Text
      # A row for each method.
      class Flat < Base
        ROWS = 25
        LEAST_CALLER_PERCENT = 25
        # Beside each measure of memory, the others that explain it: what the method itself made, with their headings.
        COMPANIONS = { "bytes" => { "allocations" => "objects", "retained_bytes" => "retained" },
                       "allocations" => { "bytes" => "bytes", "retained_objects" => "retained" },
                       "retained_bytes" => { "retained_objects" => "objects" },
                       "retained_objects" => { "retained_bytes" => "bytes" } }.freeze

        private

        def write_body
          rows = view.limited(telling(view.ranked_functions), self.class::ROWS)
          shown = figures(:own, :own_share, *companions.keys, :total, :total_share)
          table = Table.new(terminal, shown.map { companions[_1] || HEADINGS[_1] }, "method")
          rows.each { add_function(table, shown, _1, _1.id, **calling_line(_1)) }
          table.write
          note_the_rest(telling(view.function_rows) - rows)
        end

        def notes = Notes.new(view).all

        # Mutex#synchronize or sleep does not say where to look, so the line that called it does.
        def calling_line(row)
          function = tables.functions[row.id]
          return {} unless tables.lines? && function.core? && %w[ruby c].include?(function.kind)

          line = (@calling_lines ||= Analysis::CallingLines.new(tables)).of(row.id)
          percent = line ? line.amount * 100 / row.own : 0
          return {} if line.nil? || percent < LEAST_CALLER_PERCENT

          { place: "from #{Model::SourcePath.place(line.file, line.line)}#{" (#{percent}%)" if percent < 95}",
            needs_place: true }
        end

        # Most methods retain nothing.
        def telling(rows) = tables.memory? ? rows.select { _1.total.positive? } : rows
        def companions = tables.memory? ? COMPANIONS.fetch(tables.amount, {}) : {}

        def cell(row, figure)
          figure.is_a?(String) ? Units.amount(view.function_costs.own(figure)[row.id], tables.unit(figure)) : super
        end

        def note_the_rest(rest)
          return if rest.empty?

          note("… #{Units.plural(rest.size, "more method")} with #{share(rest.sum(&:own))} self (--limit 0 shows all)")
        end
      end
    end
  end
end
