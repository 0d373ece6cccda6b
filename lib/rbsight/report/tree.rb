# frozen_string_literal: true

require_relative "../analysis/call_tree"
require_relative "text"

module Rbsight
  module Report
    # A row for each call path.
    class Tree < Text
      ROWS = 80
      MIN_PERCENT = 1
      LEVELS_WITHOUT_WIDTH = 100
      # `rails` has a mark for each level above: whether more rows hang from it.
      Visit = Struct.new(:row, :rails, :branch, :skipped_levels)

      private

      def write_body
        @tree = CallTree.new(tables)
        @shown = @tree.dearest(view.floor(MIN_PERCENT), view.limit(ROWS))
        shown_figures = figures(:total, :total_share, :own)
        table = new_table(shown_figures, "call path")
        each_visit { add_function(table, shown_figures, _1.row, @tree.function(_1.row.id), prefix: prefix(_1)) }
        table.write
        rest = @tree.size - @shown.size
        note("… #{Units.plural(rest, "cheaper path")} (see --min-percent, --limit and --focus)") if rest.positive?
      end

      def each_visit
        pending = shown_children(CallTree::ROOT).map { Visit.new(_1, "", "", 0) }.reverse
        while (visit = pending.pop)
          yield visit
          pending.concat(visits_below(visit).reverse)
        end
      end

      def shown_children(node)
        rows = @tree.children(node).select { @shown[_1] }.map { @tree.row(_1) }
        view.sorted(rows, view.sort(:total)) { @tree.function(_1.id) }
      end

      # A path that would run off the screen starts again at the left, behind the number of levels left out.
      def visits_below(visit)
        rails = visit.rails + { "" => "", "├ " => "│", "└ " => " " }.fetch(visit.branch)
        skipped = visit.skipped_levels
        if rails.size >= levels_that_fit
          skipped += rails.size
          rails = ""
        end
        rows = shown_children(visit.row.id)
        rows.map { Visit.new(_1, rails, _1.equal?(rows.last) ? "└ " : "├ ", skipped) }
      end

      def levels_that_fit = terminal.width ? [(terminal.width - 40) / 3, 8].max : LEVELS_WITHOUT_WIDTH

      def prefix(visit) = "#{"+#{visit.skipped_levels} " if visit.skipped_levels.positive?}#{visit.rails}#{visit.branch}"
    end
  end
end
