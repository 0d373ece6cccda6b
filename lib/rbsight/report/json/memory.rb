# frozen_string_literal: true

require_relative "../../analysis/heap_holders"
require_relative "../../analysis/process_size"

module Rbsight
  module Report
    module Json
      # The JSON fields that only a memory profile has.
      class Memory
        HOLDER_LINES = 10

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
            lines: lines, classes: groups(:class), gems: groups(:gem), holders:, process_size: }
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

        def holders
          all = Analysis::HeapHolders.new(tables)
          view.limited(all.to_a).map do |holder|
            { path: Analysis::HeapHolders.words(holder.steps), class: holder.steps.last.class_name,
              retained_bytes: holder.retained_bytes, retained_objects: holder.node.retained_objects,
              grown_bytes: holder.grown_bytes, shared: holder.shared,
              shared_with: holder.shared_with&.then { Analysis::HeapHolders.words(_1) },
              lines: all.lines_of(holder).first(HOLDER_LINES).map(&:to_h) }
          end
        end

        def process_size
          sizes = Analysis::ProcessSize.of(tables).map { |size| size.transform_keys { :"#{_1}_bytes" } }
          { start: sizes.first, end: sizes.last } if sizes.any?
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
