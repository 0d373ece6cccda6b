# frozen_string_literal: true

require_relative "../../analysis/call_graph"
require_relative "base"

module Rbsight
  module Report
    module Text
      # Each method between its callers and its callees.
      class Graph < Base
        METHODS = 8
        NEIGHBOURS = 5

        private

        def write_body
          @figures = figures(:total, :total_share, :own)
          @table = new_table(@figures, "method")
          graph = Analysis::CallGraph.new(tables)
          rows = listed
          rows.each { add_method(graph, _1) }
          @table.write
          note("Each method (*) stands between its callers (<) and callees (>), which show the figures of those " \
               "calls. Under recursion their totals overlap.")
          rest = view.function_rows.size - rows.size
          note("… #{Units.plural(rest, "more method")} (--limit 0 shows all, --focus picks one)") if rest.positive?
        end

        # The methods that --focus names come first.
        def listed
          focus = view.filter.focus
          rows = view.ranked_functions
          rows = rows.select { _1.total.positive? } if tables.memory?
          rows = rows.partition { focus.function?(tables.functions[_1.id]) }.flatten(1) if focus
          view.limited(rows, METHODS)
        end

        def add_method(graph, row)
          @table.add_blank
          add_edges(graph.callers(row.id), "  < ", "caller")
          add_function(@table, @figures, row, row.id, prefix: "* ", style: :bold)
          add_edges(graph.callees(row.id), "  > ", "callee")
        end

        def add_edges(edges, prefix, noun)
          edges = edges.select { |_, row| row.total.positive? } if tables.memory?
          least = view.floor
          shown = edges.select { |_, row| row.total >= least }
          shown = shown.first(NEIGHBOURS) unless view.pruned?
          shown.each { |function, row| add_function(@table, @figures, row, function, prefix: prefix) }
          rest = edges.size - shown.size
          @table.add([], "… #{Units.plural(rest, "more #{noun}")}", prefix: prefix, style: :dim) if rest.positive?
        end
      end
    end
  end
end
