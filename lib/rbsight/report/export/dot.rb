# frozen_string_literal: true

require_relative "../../analysis/costs"
require_relative "format"

module Rbsight
  module Report
    module Export
      # The call graph of the hottest methods, for Graphviz.
      class Dot < Format
        # An edge that is not `direct` passes through methods that are left out.
        Edge = Struct.new(:from, :to, :direct, :costs)
        METHODS = 60
        LEAST_PERCENT = 0.5
        LONGEST_TEXT = 100

        def write(io)
          refuse_groups("pick one group with --label, --thread, --process or --state")
          super
        end

        private

        # Every name has its file beside it already.
        def named(tables) = tables

        def tables = view.tables
        def figure(number) = "#{Units.amount(number, unit)} (#{Units.percent(number, view.whole)})"
        def share(number) = view.whole.zero? ? 0.0 : number.fdiv(view.whole).clamp(0.0, 1.0)
        def calls(row) = (Units.plural(row.calls, "call") if row.calls&.positive?)

        def write_body
          self << <<~DOT
            digraph profile {
              graph [label=#{text(*heading, width: 200)}, labelloc=t, fontname="Helvetica", fontsize=16];
              node [shape=box, style="filled,rounded", fontname="Helvetica", color="#8a8a8a"];
              edge [fontname="Helvetica", fontsize=10, color="#6b6b6b"];
          DOT
          [*rows.map { node(_1) }, *edges.map { edge(_1) }].each { self << "  #{_1};\n" }
          self << "}\n"
        end

        def heading
          measure = amount == "time" ? "of #{tables.measure} time" : amount.tr("_", " ")
          [title, "#{Units.amount(view.whole, unit)} #{measure}; " \
                  "#{Units.count(rows.size)} of #{Units.plural(view.function_rows.size, "method")}", *losses]
        end

        # By their totals unless --sort says otherwise, since that keeps the way from the root to each.
        def rows
          @rows ||= view.limited(view.sorted(view.function_rows.select { _1.total >= floor }, view.sort(:total), &:id),
                                 METHODS)
        end

        def floor = @floor ||= view.floor(LEAST_PERCENT)

        # The hottest way into each method, and the others that are not slight.
        def edges
          all_edges.sort_by { [-_1.costs.total, _1.from, _1.to] }.group_by(&:to).values.flat_map do |into|
            hottest = into.find { _1.from != _1.to }
            into.select { _1.equal?(hottest) || _1.costs.total * 5 >= floor }
          end
        end

        # For each stack its function, or -1 if that is left out.
        def drawn_functions
          ids = Column.from(rows.map(&:id))
          ((ids + 1).sum_by(ids, tables.functions.size) - 1).take(tables.functions_of_stacks)
        end

        def all_edges
          callees = drawn_functions
          callers = tables.parents.inherit(callees).take(tables.parents)
          direct = callees.take(tables.parents).at_least(0)
          keys, firsts = ((callers * 2) + direct).number_pairs(callees)
          costs = Analysis::Costs.new(tables, keys, firsts.size)
          edges = costs.present.map do |id|
            stack = firsts[id]
            Edge.new(callers[stack], callees[stack], direct[stack] == 1, costs.row(id))
          end
          edges.reject { _1.from.negative? || _1.to.negative? }
        end

        # Self time sets the size of the letters, and the total the depth of the colour.
        def node(row)
          function = tables.functions[row.id]
          place = Model::SourcePath.place(file_of(function), function.line)
          label = text(function.name, place, "self #{figure(row.own)}", "total #{figure(row.total)}", calls(row))
          format('m%d [label=%s, fontsize=%.0f, fillcolor="0.06 %.2f 1"]',
                 row.id, label, 10 + (22 * Math.sqrt(share(row.own))), 0.02 + (0.55 * share(row.total)))
        end

        def edge(edge)
          row = edge.costs
          format("m%d -> m%d [label=%s, penwidth=%.1f, weight=%d%s]",
                 edge.from, edge.to, text(" #{Units.amount(row.total, unit)}", (calls(row) if edge.direct)),
                 1 + (5 * share(row.total)), 1 + (20 * share(row.total)), edge.direct ? "" : ", style=dashed")
        end

        # Graphviz reads HTML entities and its own escapes, such as \N, in every label.
        def text(*lines, width: LONGEST_TEXT)
          safe = lines.compact.map do |line|
            Terminal.fit(Terminal.safe(line), width).gsub(/["\\]/) { "\\#{_1}" }.gsub("&", "&amp;")
          end
          %("#{safe.join("\\n")}")
        end
      end
    end
  end
end
