# frozen_string_literal: true

require_relative "text"

module Rbsight
  module Report
    # A row for each method.
    class Flat < Text
      ROWS = 25

      private

      def write_body
        rows = view.limited(view.ranked_functions, self.class::ROWS)
        shown = figures(:own, :own_share, :total, :total_share)
        table = new_table(shown, "method")
        rows.each { add_function(table, shown, _1, _1.id) }
        table.write
        note_the_rest(view.function_rows - rows)
      end

      def note_the_rest(rest)
        return if rest.empty?

        note("… #{Units.plural(rest.size, "more method")} with #{share(rest.sum(&:own))} self (--limit 0 shows all)")
      end
    end
  end
end
