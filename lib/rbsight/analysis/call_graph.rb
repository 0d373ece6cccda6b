# frozen_string_literal: true

require_relative "costs"

module Rbsight
  module Analysis
    # Who calls whom, and what each such edge costs.
    class CallGraph
      def initialize(tables)
        callees = tables.functions_of_stacks
        callers = callees.take(tables.parents)
        edges, stacks = callers.number_pairs(callees)
        @costs = Costs.new(tables, edges, stacks.size)
        @callers = callers.take(stacks).to_a
        @callees = callees.take(stacks).to_a
        present = @costs.present.reject { @callers[_1].negative? }
        @into = present.group_by { @callees[_1] }
        @out_of = present.group_by { @callers[_1] }
      end

      # Both give [function id, the edge's row] pairs, hottest first.
      def callers(function) = ranked(@into[function], @callers)
      def callees(function) = ranked(@out_of[function], @callees)

      private

      def ranked(edges, ends) = edges.to_a.map { [ends[_1], @costs.row(_1)] }.sort_by { |id, row| [-row.total, id] }
    end
  end
end
