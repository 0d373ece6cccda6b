# frozen_string_literal: true

require_relative "../../analysis/groups"
require_relative "../../call_sites/site_list"

module Rbsight
  module Report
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

        # With the group of each measurement as its only label. A group may go by the stack, so the timeline is dropped.
        def grouped(key)
          values, groups = Analysis::Groups.new(tables, key).values_and_ids
          contexts = tables.measurements.fetch("context")
          ids, firsts = contexts.number_pairs(groups)
          labelled = firsts.to_a.map do |row|
            tables.contexts[contexts[row]].dup.tap { _1.labels = { key => values[groups[row]] }.compact }
          end
          emptied = tables.remap("context", (Column.ids(tables.contexts.size) * 0) - 1)
          CallPaths.new(emptied.with(contexts: labelled, measurements: tables.measurements.merge("context" => ids)))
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
          with_own_functions(merged, columns.transform_values { _1.take(firsts) })
        end

        # A trace's wait for other threads is in a method's total but not in its self time: so it becomes a callee.
        def with_waits
          return self if tables.total("wait").zero?

          waits = tables.measurements.fetch("wait")
          rows = waits.rows_at_least(1)
          marked, frame = with_marker(WAITING)
          own = tables.measurements.except("wait")
          own[tables.amount] = own.fetch(tables.amount) - waits
          added = { tables.amount => waits.take(rows), "context" => own.fetch("context").take(rows) }
          CallPaths.new(with_leaves(marked, own.fetch("stack").take(rows), (rows * 0) + frame)
                          .with(measurements: with_rows(own, added)))
        end

        # A call site has no stack, so each becomes one of a single frame, with the metrics "site_calls" and "misses".
        def with_sites
          return self unless tables.sites?

          sites = judged_sites
          added = { "context" => Column.from(sites.map { _1.row.context }),
                    "site_calls" => Column.from(sites.map(&:calls)), "misses" => Column.from(sites.map(&:misses)) }
          ids = Column.ids(sites.size)
          CallPaths.new(with_leaves(with_frames_of(sites), ids.choose(-1, -1), ids + frame_count)
                          .with(measurements: with_rows(tables.measurements, added)))
        end

        # The paths with a total under `floor`, or not among the `limit` hottest, become one callee of what is left.
        def pruned(floor, limit)
          totals = parents.sum_up(tables.by_stack(tables.amount))
          kept = totals.at_least(floor)
          kept *= (totals * -1).order.order.at_least(limit).choose(0, 1) if limit
          marked, frame = with_marker(PRUNED)
          small = kept.choose(0, 1)
          CallPaths.new(merge(marked, kept.choose(frames, first_on_path(small).choose(frame, -1))))
        end

        # Where deep stacks would take too much room, a method that is on the stack already is left out from there on,
        # unless it is the leaf. Every method keeps its self and total figures. `others` are the stacks that will
        # be written besides the measured ones.
        def shortened(others)
          excess = parents.sum_down(frames.at_least(0)) - WHOLE_DEPTH
          deep = excess.at_least(1)
          written = Column.join([tables.measurements.fetch("stack"), others])
          return self if (excess * deep).take(written).sum <= DEEPER_FRAMES

          CallPaths.new(without(parents.outermost(tables.functions_of_stacks, tables.functions.size).choose(0, deep)))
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

        def judged_sites
          tables.sites.map { CallSites::SiteList::Site.new(tables.functions[_1.function], [_1]) }.select(&:judged?)
        end

        def frame_count = tables.frames.fetch("line").size
        def first_lines = Column.from(tables.functions.map { [_1.line || 0, 0].max })
        def first_on_path(flags) = parents.outermost(flags - 1, 1)

        def lines_of_stacks
          lines = tables.frames.fetch("line")
          lines.at_least(1).choose(lines, first_lines.take(tables.frames.fetch("function"))).take(frames)
        end

        # The first of the `repeated` frames on a path becomes the marker, and each comes back as a leaf of its own.
        def without(repeated)
          marked, frame = with_marker(RECURSION)
          ids = Column.ids(parents.size)
          with_tips = with_leaves(marked, ids, frames).remap("stack", repeated.choose(ids + ids.size, ids))
          keys = repeated.choose(first_on_path(repeated).choose(frame, -1), frames)
          merge(with_tips, Column.join([keys, repeated.choose(frames, -1)]))
        end

        def merge(tables, keys)
          moved_to, new_parents, new_frames = tables.parents.merge_stacks(keys)
          tables.remap("stack", moved_to).with(stacks: { "parent" => new_parents, "frame" => new_frames })
        end

        # The tables that refer to functions are no longer true after this, so they are emptied.
        def with_own_functions(merged, frames)
          functions = frames.fetch("function")
          ids, firsts = functions.number_pairs(functions)
          CallPaths.new(merged.with(frames: frames.merge("function" => ids), sources: [], sites: [], shapes: [],
                                    functions: functions.take(firsts).to_a.map { tables.functions[_1] }))
        end

        # [tables with one more frame, that frame]
        def with_marker(name)
          frames = append(tables.frames, "function" => Column.from([tables.functions.size]))
          [tables.with(functions: [*tables.functions, Model::Function.new(name, "vm")], frames: frames), frame_count]
        end

        def with_frames_of(sites)
          added = { "function" => Column.from(sites.map { _1.row.function }), "line" => Column.from(sites.map(&:line)) }
          tables.with(frames: append(tables.frames, added))
        end

        def with_leaves(tables, callers, leaves)
          tables.with(stacks: append(tables.stacks, "parent" => callers, "frame" => leaves))
        end

        # With a measurement for each stack that #with_leaves added.
        def with_rows(measurements, added)
          append(measurements, added.merge("stack" => Column.ids(added.fetch("context").size) + parents.size))
        end

        # A column that only one of the two tables has is zero in the other.
        def append(first, second)
          (first.keys | second.keys).to_h do |name|
            [name, Column.join([first, second].map { |table| table.fetch(name) { table.values.fetch(0) * 0 } })]
          end
        end
      end
    end
  end
end
