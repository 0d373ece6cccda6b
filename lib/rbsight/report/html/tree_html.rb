# frozen_string_literal: true

require_relative "plain_page"

module Rbsight
  module Report
    module Html
      # The call tree as nested disclosures, and an index that links each method to its hottest path.
      class TreeHtml < PlainPage
        ROWS = 20_000
        # By default, paths with less than this part of the total are left out.
        LEAST_PART = 2000
        OPEN_PERCENT = 5
        # Browsers stop nesting elements after a few hundred levels, and the page would be too wide long before that.
        LEVELS = 40

        private

        def body
          @tree = view.call_tree
          @shown = @tree.hottest(view.pruned? ? view.floor : view.whole / LEAST_PART, view.limit(ROWS))
          render("tree", rest: @tree.size - @shown.size)
        end

        def index
          hottest = @shown.keys.group_by { @tree.function(_1) }
                          .transform_values { |nodes| nodes.max_by { @tree.total(_1) } }
          rows = view.sorted(hottest.keys.map { view.function_costs.row(_1) }, view.sort(:self), &:id)
          method_table(rows, "m") { "n#{hottest.fetch(_1)}" }
        end

        # What lies below LEVELS goes on in a section of its own.
        def sections
          tops = [Analysis::CallTree::ROOT]
          sections = []
          while (top = tops.shift)
            heading = %(<h3 id="s#{top}">Continued from #{method_name(@tree.function(top), "n#{top}")}</h3>) if top >= 0
            sections << %(#{heading}<div class="tree"><div class="head">#{headings("b")}call path</div>\n) \
                        "#{nested(top) { tops << _1 }}</div>\n"
          end
          sections
        end

        # Yields each node whose callees are too deep for this section. ROOT stands for the end of a disclosure.
        def nested(top)
          html = +""
          pending = children(top).map { [_1, 0] }.reverse
          while (step = pending.pop)
            node, level = step
            next html << "</details>\n" if node == Analysis::CallTree::ROOT

            below = children(node)
            if below.empty? || level == LEVELS
              html << line("div", node, level, (%(<a class="more" href="#s#{node}">continued</a>) if below.any?))
              yield node if below.any?
            else
              html << "<details#{" open" if open?(node)}>#{line("summary", node, level, nil)}"
              pending.push([Analysis::CallTree::ROOT, level]).concat(below.map { [_1, level + 1] }.reverse)
            end
          end
          html
        end

        def open?(node) = @tree.total(node) * 100 >= view.whole * OPEN_PERCENT

        def children(node)
          rows = @tree.children(node).select { @shown[_1] }.map { @tree.row(_1) }
          view.sorted(rows, view.sort(:total)) { @tree.function(_1.id) }.map(&:id)
        end

        def line(tag, node, level, ending)
          function = @tree.function(node)
          %(<#{tag} id="n#{node}" style="--level:#{level}">#{cells(@tree.row(node), "b")}) \
            "<span>#{method_name(function, "m#{function}")}</span>#{ending}</#{tag}>\n"
        end
      end
    end
  end
end
