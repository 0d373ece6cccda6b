# frozen_string_literal: true

module Rbsight
  module Model
    # Joins profiles. Equal functions, frames and stacks become one; processes and their threads stay apart.
    class Merger
      def initialize(parts)
        @parts = parts
        check_alike("modes", parts.map(&:mode))
        check_alike("measures", parts.map(&:measure))
        c_calls = parts.flat_map(&:processes).map { _1.details["c_calls"] }
        return unless c_calls.uniq.size > 1

        raise Error, "cannot merge profiles with and without C calls: the counts would be wrong"
      end

      def merge
        functions, function_ids = merge_functions
        frames, frame_ids = merge_frames(function_ids)
        moved_to, parents, stack_frames = merge_stacks(frame_ids)
        rows = (Tables::ROWS.keys - [:functions]).to_h { [_1, joined_rows(_1, function_ids)] }
        Tables.new(meta: @parts.first.meta.select { |key, value| @parts.all? { _1.meta[key] == value } },
                   **rows, sources: rows.fetch(:sources).uniq, functions: functions, frames: frames,
                   stacks: { "parent" => parents, "frame" => stack_frames },
                   **Tables::FACTS.keys.to_h { [_1, joined_columns(_1)] }).remap("stack", moved_to)
      end

      private

      def check_alike(what, values)
        raise Error, "cannot merge profiles of different #{what}: #{values.uniq.join(" and ")}" if values.uniq.size > 1
      end

      # Maps each part, given how many rows of the kind that `reference` refers to come before its own.
      def with_offsets(reference)
        offset = 0
        @parts.map { |part| yield(part, offset).tap { offset += part.count_of(reference) || 0 } }
      end

      def joined_rows(table, function_ids)
        parts = Tables::REFERENCES.reduce(@parts.map { _1.public_send(table) }) do |rows_by_part, field|
          offsets = with_offsets(field.name) { |_, offset| offset }
          rows_by_part.zip(offsets).map { |rows, offset| Tables.remap_rows(rows, field) { _1 + offset } }
        end
        Tables.remap_rows(parts.flatten(1), :function) { function_ids[_1] }
      end

      # The columns that all parts have, with their references moved to where the rows are once the parts are joined.
      def joined_columns(table)
        @parts.map { _1.public_send(table).keys }.reduce(:&).to_h do |name|
          columns = with_offsets(name == "parent" ? "stack" : name) do |part, offset|
            part.public_send(table).fetch(name).shift_ids(offset)
          end
          [name, Column.join(columns)]
        end
      end

      def merge_functions
        ids = {}
        function_ids = Column.from(@parts.flat_map(&:functions).map { ids[_1] ||= ids.size })
        [ids.keys, function_ids]
      end

      def merge_frames(function_ids)
        frames = joined_columns(:frames)
        frames["function"] = function_ids.take(frames.fetch("function"))
        frame_ids, distinct = frames.values.reduce([frames.fetch("function")]) do |(ids), column|
          ids.number_pairs(column)
        end
        [frames.transform_values { _1.take(distinct) }, frame_ids]
      end

      def merge_stacks(frame_ids)
        stacks = joined_columns(:stacks)
        stacks.fetch("parent").merge_stacks(frame_ids.take(stacks.fetch("frame")))
      end
    end
  end
end
