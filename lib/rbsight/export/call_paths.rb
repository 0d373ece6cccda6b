# frozen_string_literal: true

module Rbsight
  module Export
    # Reshapes a profile's stacks into what other tools can hold. Each step returns new CallPaths.
    class CallPaths
      WAITING = "(waiting)"
      PRUNED = "(pruned)"
      RECURSION = "(recursion left out)"
      # Most formats spell out every stack, so a trace of deep recursion grows with the square of its depth.
      WHOLE_DEPTH = 500
      DEEPER_FRAMES = 2_000_000

      attr_reader :tables

      def initialize(tables)
        @tables = tables
      end

      # Each path once, with only the frames and functions that are on a measured one. A frame without a line of its
      # own gets its function's.
      def distinct(lines:)
        functions = tables.functions_of_stacks
        used = parents.sum_up(tables.rows_by_stack).at_least(1)
        rows = used.rows_at_least(1)
        columns = { "function" => functions, "line" => lines ? lines_of_stacks : first_lines.take(functions) }
                  .transform_values { _1.take(rows) }
        ids, firsts = columns.fetch("function").number_pairs(columns.fetch("line"))
        merged = merge(tables, (ids + 1).sum_by(rows, used.size) - 1)
        with_frames(merged, columns.transform_values { _1.take(firsts) })
      end

      # A trace's wait for other threads is in a method's total but not in its self time: so it becomes a callee.
      def with_waits
        return self if tables.total("wait").zero?

        waits = tables.measurements.fetch("wait")
        rows = waits.rows_at_least(1)
        marked, frame = with_marker(WAITING)
        CallPaths.new(with_leaves(marked, tables.measurements.fetch("stack").take(rows), (rows * 0) + frame)
                        .with(measurements: split_off(waits, rows)))
      end

      # The paths with a total under `floor`, or not among the `limit` dearest, become one callee of what is left.
      def pruned(floor, limit)
        totals = parents.sum_up(tables.by_stack(tables.amount))
        kept = totals.at_least(floor)
        kept *= (totals * -1).order.order.at_least(limit).choose(0, 1) if limit
        marked, frame = with_marker(PRUNED)
        small = kept.choose(0, 1)
        merged = merge(marked, kept.choose(frames, first_on_path(small).choose(frame, -1)))
        CallPaths.new(merged)
      end

      # Where deep stacks would take too much room, a method that is on the stack already is left out from there on,
      # unless it is the leaf. Every method keeps its self and total figures.
      def shortened
        excess = parents.sum_down((parents * 0) + 1) - WHOLE_DEPTH
        deep = excess.at_least(1)
        return self if (excess * deep * tables.rows_by_stack).sum <= DEEPER_FRAMES

        repeated = parents.outermost(tables.functions_of_stacks, tables.functions.size).choose(0, deep)
        marked, frame = with_marker(RECURSION)
        ids = Column.ids(parents.size)
        with_tips = with_leaves(marked, ids, frames).remap("stack", repeated.choose(ids + ids.size, ids))
        keys = repeated.choose(first_on_path(repeated).choose(frame, -1), frames)
        CallPaths.new(merge(with_tips, Column.join([keys, repeated.choose(frames, -1)])))
      end

      # The sums of `metrics` for each stack and group that has any. `groups` gives each context's group.
      def sums(metrics, groups = Column.ids(tables.contexts.size))
        rows = tables.measurements
        keys = { "stack" => rows.fetch("stack"), "group" => groups.take(rows.fetch("context")) }
        ids, firsts = keys.fetch("stack").number_pairs(keys.fetch("group"))
        sums = metrics.to_h { [_1, rows.fetch(_1).sum_by(ids, firsts.size)] }
        filled = sums.values.map { _1.at_least(1) }.reduce(:+).rows_at_least(1)
        keys.transform_values { _1.take(firsts) }.merge(sums).transform_values { _1.take(filled) }
      end

      private

      def parents = tables.parents
      def frames = tables.stacks.fetch("frame")
      def first_lines = Column.from(tables.functions.map { [_1.line || 0, 0].max })
      def first_on_path(flags) = parents.outermost(flags - 1, 1)

      def lines_of_stacks
        lines = tables.frames.fetch("line")
        lines.at_least(1).choose(lines, first_lines.take(tables.frames.fetch("function"))).take(frames)
      end

      def merge(tables, keys)
        moved_to, new_parents, new_frames = tables.parents.merge_stacks(keys)
        tables.remap("stack", moved_to).with(stacks: { "parent" => new_parents, "frame" => new_frames })
      end

      # The tables that refer to functions are no longer true after this, so they are emptied.
      def with_frames(merged, frames)
        functions = frames.fetch("function")
        ids, firsts = functions.number_pairs(functions)
        CallPaths.new(merged.with(frames: frames.merge("function" => ids), sources: [], sites: [], shapes: [],
                                  functions: functions.take(firsts).to_a.map { tables.functions[_1] }))
      end

      # [tables with one more frame, that frame]
      def with_marker(name)
        added = tables.frames.to_h do |field, column|
          [field, Column.join([column, Column.from([field == "function" ? tables.functions.size : 0])])]
        end
        [tables.with(functions: [*tables.functions, Function.new(name, "vm")], frames: added),
         tables.frames.fetch("line").size]
      end

      def with_leaves(tables, callers, leaves)
        tables.with(stacks: { "parent" => Column.join([parents, callers]), "frame" => Column.join([frames, leaves]) })
      end

      def split_off(waits, rows)
        added = { "stack" => Column.ids(rows.size) + parents.size, tables.amount => waits.take(rows),
                  "context" => tables.measurements.fetch("context").take(rows) }
        tables.measurements.except("wait").to_h do |name, column|
          [name, Column.join([name == tables.amount ? column - waits : column, added.fetch(name) { rows * 0 }])]
        end
      end
    end
  end
end
