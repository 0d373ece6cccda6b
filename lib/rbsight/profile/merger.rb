# frozen_string_literal: true

module Rbsight
  # Joins profiles. Equal functions, frames and stacks become one; processes and their threads stay apart.
  class Merger
    def initialize(parts)
      @parts = parts
      check_alike("modes", parts.map(&:mode))
      check_alike("measures", parts.map(&:measure))
      c_calls = parts.flat_map(&:processes).map { _1.details["c_calls"] }
      raise Error, "cannot merge profiles with and without C calls: the counts would be wrong" if c_calls.uniq.size > 1
    end

    def merge
      functions, frames, frame_ids = merge_frames
      moved_to, parents, stack_frames = merge_stacks(frame_ids)
      Tables.new(meta: @parts.first.meta.select { |key, value| @parts.all? { _1.meta[key] == value } },
                 processes: @parts.flat_map(&:processes), threads: renumbered(:threads, :process, :processes),
                 contexts: renumbered(:contexts, :thread, :threads), functions: functions, frames: frames,
                 stacks: { "parent" => parents, "frame" => stack_frames }, measurements: merge_measurements(moved_to))
    end

    private

    def check_alike(what, values)
      raise Error, "cannot merge profiles of different #{what}: #{values.uniq.join(" and ")}" if values.uniq.size > 1
    end

    # Maps each part, given how many rows the parts before it have by `sizes`.
    def with_offsets(sizes)
      offset = 0
      @parts.zip(sizes).map { |part, size| yield(part, offset).tap { offset += size } }
    end

    def renumbered(table, field, target)
      with_offsets(@parts.map { _1.public_send(target).size }) do |part, offset|
        part.public_send(table).map { |row| row.dup.tap { _1[field] += offset }.freeze }
      end.flatten(1)
    end

    def joined(table, column) = Column.concat(@parts.map { _1.public_send(table).fetch(column) })

    # The column of all parts, with its references moved to where their rows are once the parts are joined.
    def joined_ids(table, column, sizes)
      Column.concat(with_offsets(sizes) { |part, offset| part.public_send(table).fetch(column).shift_ids(offset) })
    end

    def merge_frames
      ids = {}
      function_ids = Column.from(@parts.flat_map(&:functions).map { ids[_1] ||= ids.size })
      functions = function_ids.take(joined_ids(:frames, "function", @parts.map { _1.functions.size }))
      lines = joined(:frames, "line")
      frame_ids, distinct = functions.number_pairs(lines)
      [ids.keys, { "function" => functions.take(distinct), "line" => lines.take(distinct) }, frame_ids]
    end

    def stack_counts = @parts.map { _1.parents.size }

    def merge_stacks(frame_ids)
      frames = frame_ids.take(joined_ids(:stacks, "frame", @parts.map { _1.frames.fetch("line").size }))
      joined_ids(:stacks, "parent", stack_counts).merge_stacks(frames)
    end

    def merge_measurements(moved_to)
      metrics = @parts.map(&:metrics).reduce(:&).to_h { [_1, joined(:measurements, _1)] }
      { "stack" => moved_to.take(joined_ids(:measurements, "stack", stack_counts)),
        "context" => joined_ids(:measurements, "context", @parts.map { _1.contexts.size }), **metrics }
    end
  end
  private_constant :Merger
end
