# frozen_string_literal: true

require_relative "base"

module Rbsight
  module Report
    module Text
      # A row for each call path.
      class Tree < Base
        ROWS = 80
        MIN_PERCENT = 1
        LEVELS_WITHOUT_WIDTH = 100
        # `rails` has a mark for each level above: whether more rows hang from it.
        Visit = Struct.new(:row, :passed, :rails, :branch, :skipped_levels)

        private

        def write_body
          @tree = view.call_tree
          choose_rows
          shown_figures = figures(:total, :total_share, :own)
          table = new_table(shown_figures, "call path")
          each_visit { add_function(table, shown_figures, _1.row, @tree.function(_1.row.id), prefix: prefix(_1)) }
          table.write
          write_legend
        end

        def write_legend
          rest = @tree.size - @shown.size
          note("(N) stands for N callers in a row that only pass the time on.") if @passing.any?
          note("+N: the row is N levels deeper than its indentation.") if @restarted
          note("… #{Units.plural(rest, "cheaper path")} (see --min-percent, --limit and --focus)") if rest.positive?
        end

        # When the default rows would not do, those that only hand their time to one callee make room for the others.
        def choose_rows
          @passing = {}
          @shown = @tree.hottest(view.floor(MIN_PERCENT), view.limit(nil))
          return if view.pruned? || @shown.size <= ROWS

          callees = @shown.keys.map { @tree.parent(_1) }.tally
          @passing, others = @shown.partition { |node, _| passes_on?(node, callees[node]) }.map(&:to_h)
          @shown = others.min_by(ROWS) { |node, _| [-@tree.total(node), node] }.to_h
          @shown.keys.flat_map { telling_callers(_1) }.each { @shown[_1] = @passing.delete(_1) }
        end

        # Of the passing callers above a row: the application's and the focused ones, though a recursion only once, and
        # the Ruby method that called a core one.
        def telling_callers(node)
          callers = Enumerator.produce(@tree.parent(node)) { @tree.parent(_1) }.take_while { @passing[_1] }
          innermost = callers.find { !function(_1).core? } if function(node).core?
          callers.reverse.select { never_folded?(function(_1)) }.uniq { @tree.function(_1) } | [innermost].compact
        end

        def function(node) = tables.functions[@tree.function(node)]
        def never_folded?(function) = Model::SourcePath.app?(function) || view.filter.focus&.function?(function)

        def passes_on?(node, callees) = callees == 1 && @tree.parent(node) >= 0 && @tree.own(node) * 200 < view.whole

        def each_visit
          pending = shown_children(Analysis::CallTree::ROOT).map { |row, passed| Visit.new(row, passed, "", "", 0) }
                                                            .reverse
          while (visit = pending.pop)
            yield visit
            pending.concat(visits_below(visit).reverse)
          end
        end

        # [row, how many passing callers lie between] pairs.
        def shown_children(node)
          passed = @tree.children(node).to_h { past_passing(_1) }.select { |child, _| @shown[child] }
          rows = view.sorted(passed.keys.map { @tree.row(_1) }, view.sort(:total)) { @tree.function(_1.id) }
          rows.map { [_1, passed[_1.id]] }
        end

        def past_passing(node)
          count = 0
          while @passing[node]
            node = @tree.children(node).max_by { @tree.total(_1) }
            count += 1
          end
          [node, count]
        end

        # A path that would run off the screen starts again at the left, behind the number of levels left out.
        def visits_below(visit)
          rails = visit.rails + { "" => "", "├ " => "│", "└ " => " " }.fetch(visit.branch)
          skipped = visit.skipped_levels
          if rails.size >= levels_that_fit
            skipped += rails.size
            rails = ""
          end
          children = shown_children(visit.row.id)
          children.map { |child| Visit.new(*child, rails, child.equal?(children.last) ? "└ " : "├ ", skipped) }
        end

        def levels_that_fit = terminal.width ? [(terminal.width - 40) / 3, 8].max : LEVELS_WITHOUT_WIDTH

        def prefix(visit)
          @restarted ||= visit.skipped_levels.positive?
          "#{"+#{visit.skipped_levels} " if visit.skipped_levels.positive?}#{visit.rails}#{visit.branch}" \
            "#{"(#{visit.passed}) " if visit.passed.positive?}"
        end
      end
    end
  end
end
