# frozen_string_literal: true

require_relative "../analysis/groups"
require_relative "text"

module Rbsight
  module Report
    # A row for each value of a label, or for each thread, process or state.
    class Breakdown < Text
      ROWS = 40

      def write(io)
        @groups = Groups.new(tables, view.by).to_a
        super
      end

      private

      def empty? = @groups.empty?

      def figures
        return %i[calls misses invalidations] if tables.mode == :sites

        [:total, :total_share, *(:running if tables.mode == :sample && tables.measure == :wall)]
      end

      def cell(group, figure) = super(group, figure == :invalidations ? :total : figure)

      def write_body
        least = view.floor
        shown = view.limited(@groups.select { _1.total >= least }, ROWS)
        table = new_table(figures, view.by.to_s)
        shown.each { |group| table.add(figures.map { cell(group, _1) }, group.value || "(none)") }
        table.write
        rest = @groups - shown
        note("… #{Units.count(rest.size)} more with #{share(rest.sum(&:total))} (--limit 0 shows all)") if rest.any?
      end
    end
  end
end
