# frozen_string_literal: true

require_relative "abstract_printer"

module RubyProf
  # A line for each method. Scripts parse these reports, so they keep ruby-prof's columns.
  class FlatPrinter < AbstractPrinter
    def print_column_headers
      @output << " %self      total      self      wait     child     calls  #{"name".ljust(31)}location\n"
    end

    private

    def usual_figure = :self_time
    def total_line(thread) = format("Total: %.6f", thread.total_time)

    def print_methods(thread)
      chosen_methods(thread).each do |method|
        @output << format("%6.2f %10.3f %9.3f %9.3f %9.3f %8d  %s\n", percent(method.self_time, thread),
                          method.total_time, method.self_time, method.wait_time, method.children_time, method.called,
                          marked_name(method))
      end
    end
  end

  # Each method between its callers and its callees.
  class GraphPrinter < AbstractPrinter
    def print_column_headers
      @output << "  %total   %self      total       self       wait      child            calls     " \
                 "#{"name".ljust(30)}location\n"
    end

    private

    def print_methods(thread)
      chosen_methods(thread).each do |method|
        @output << "#{"-" * 150}\n"
        method.call_trees.callers.sort_by(&:total_time).each { print_edge(_1, _1.parent&.target || method) }
        @output << format("%7.2f%%%7.2f%%%s%17d    %s\n", percent(method.total_time, thread),
                          percent(method.self_time, thread), times(method), method.called, marked_name(method))
        method.call_trees.callees.sort_by { -_1.total_time }.each { print_edge(_1, _1.target) }
      end
    end

    def print_edge(edge, other)
      @output << format("%16s%s%17s     %s\n", "", times(edge), "#{edge.called}/#{edge.target.called}", name(other))
    end

    def times(row) = format("%11.3f" * 4, row.total_time, row.self_time, row.wait_time, row.children_time)
  end

  # The call tree, indented.
  class CallInfoPrinter < AbstractPrinter
    def print_header(thread)
      @output << "#{"-" * 52}\n#{ids(thread)}#{total_line(thread)}\nSort by: #{sort_method}\n\n"
    end

    def print_footer(_thread) = @output << "\n\n"

    private

    def print_methods(thread)
      CallTreeVisitor.new(thread.call_tree, max_depth: @max_depth).visit do |node, event|
        next if event == :exit || percent(node.total_time, thread) < min_percent

        @output << format("%s%s (tt:%.2f, st:%.2f, wt:%.2f, ct:%.2f, call:%d, )\n", "  " * node.depth,
                          name(node.target), node.total_time, node.self_time, node.wait_time, node.children_time,
                          node.called)
      end
    end
  end
end
