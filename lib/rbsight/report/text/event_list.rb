# frozen_string_literal: true

require_relative "../../analysis/events"
require_relative "base"

module Rbsight
  module Report
    module Text
      # Queries and views by the line that called for them.
      class EventList < Base
        ROWS = 15
        TITLES = { "sql" => "Queries", "cached_sql" => "Queries that the query cache answered",
                   "view" => "Views, with the queries and partials in them",
                   "schema_sql" => "Queries of the schema" }.freeze
        COLUMNS = %w[total count mean repeats].freeze

        private

        def empty? = tables.events.empty?

        def empty_message
          return "The filters keep no query or view." if view.unfiltered.events.any?

          "No query or view was recorded. They come from Active Support's notifications."
        end

        def write_body
          by_kind = Analysis::Events.new(tables).to_a.group_by(&:kind)
          ((TITLES.keys & by_kind.keys) | by_kind.keys).each { write_kind(_1, by_kind.fetch(_1)) }
          note("repeats: how often in an average request, job or test, for the route or class where that is highest.")
        end

        def write_kind(kind, rows)
          terminal.paragraph("#{TITLES.fetch(kind, kind)}: #{Units.count(rows.sum(&:times))}", :bold)
          shown = view.limited(ranked(rows), ROWS)
          table = Table.new(terminal, COLUMNS, "calling line", keep: :start)
          shown.each { add_row(table, _1) }
          table.write
          note("… #{Units.count(rows.size - shown.size)} more (--limit 0 shows all)") if shown.size < rows.size
          terminal.line
        end

        def ranked(rows)
          least = rows.sum(&:duration_ns) * (view.min_percent || 0) / 100.0
          rows.select { _1.duration_ns >= least }
        end

        def repeats(mean) = mean ? format("%.1f", mean).sub(/\A0\.0\z/, "<0.1") : "-"

        def add_row(table, row)
          suspect = Analysis::Events.n_plus_one?(row)
          cells = [Units.duration(row.duration_ns), Units.count(row.times),
                   Units.duration(row.duration_ns / [row.times, 1].max), repeats(row.repeats)]
          place = Model::SourcePath.place(row.file, row.line) || "(library code)"
          table.add(cells, place, prefix: suspect ? "N+1? " : "", style: (:yellow if suspect))
          table.add([], row.kind == "view" ? Model::SourcePath.short(row.name) : row.name, prefix: "  ", style: :dim)
        end
      end
    end
  end
end
