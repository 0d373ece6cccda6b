# frozen_string_literal: true

require_relative "../../analysis/call_graph"
require_relative "plain_page"

module Rbsight
  module Report
    module Html
      # Each method between its callers and its callees, all linked to each other.
      class GraphHtml < PlainPage
        METHODS = 2000
        INDEXED = 20

        private

        def body
          graph = Analysis::CallGraph.new(tables)
          rows = listed
          @listed = rows.to_h { [_1.id, true] }
          rest = view.function_rows.size - rows.size
          hottest = view.sorted(rows, :self, &:id).first(INDEXED)
          render("graph", graph:, rows:, hottest:, rest:)
        end

        def listed
          least = view.floor
          view.limited(view.sorted(view.function_rows.select { _1.total >= least }, view.sort(:total), &:id), METHODS)
        end

        def anchor(function) = ("m#{function}" if @listed[function])

        def section(graph, row)
          id = anchor(row.id)
          own = %(<tr id="#{id}" class="subject">#{cells(row, "td")}<td>#{method_name(row.id, id)}\n)
          %(<tbody class="method">#{edges(graph.callers(row.id).reverse)}#{own}#{edges(graph.callees(row.id))})
        end

        def edges(pairs)
          least = view.floor
          pairs.filter_map do |function, row|
            "<tr>#{cells(row, "td")}<td>#{method_name(function, anchor(function))}\n" if row.total >= least
          end.join
        end
      end
    end
  end
end
