# frozen_string_literal: true

module Rbsight
  module Report
    module Json
      # The JSON fields that only a memory profile has.
      class Memory
        # Every amount of one of the things in `costs`.
        def self.amounts(costs, id)
          Model::Metrics::MEMORY.each_with_object({}) do |metric, fields|
            fields.update("self_#{metric}": costs.own(metric)[id], "total_#{metric}": costs.total(metric)[id])
          end
        end

        def initialize(view)
          @view = view
          @tables = view.tables
        end

        def to_h
          { every: tables.detail("every").max, **tables.amounts.to_h { [:"total_#{_1}", tables.total(_1)] },
            lines: lines, classes: groups(:class), gems: groups(:gem) }
        end

        private

        attr_reader :view, :tables

        def lines
          costs, places =
            Analysis::Costs.of_frames(tables) { |id, line| tables.functions[id].file&.then { [_1, line] } }
          least = view.floor
          rows = costs.present.map { costs.row(_1) }.select { _1.total >= least }
                      .sort_by { [-_1.own, -_1.total, _1.id] }
          view.limited(rows).map do |row|
            file, line = places[row.id]
            { file:, line:, **Memory.amounts(costs, row.id) }
          end
        end

        def groups(key)
          least = view.floor
          view.limited(Analysis::Groups.new(tables, key, labels: false).to_a.select { _1.total >= least })
              .map { |group| { name: group.value, **group.amounts.transform_keys { :"total_#{_1}" } } }
        end
      end
    end
  end
end
