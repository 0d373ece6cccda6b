# frozen_string_literal: true

module Rbsight
  module Report
    module Html
      # The big tables as runs of small numbers, which compress well. js/data/unpack.js reverses each step.
      # Stacks that no filter kept are left out.
      class PackedColumns
        EXTRA_METRICS = %w[calls wait suspended].freeze

        # `tables` are those that were packed, with the stacks renumbered.
        attr_reader :tables

        def initialize(tables)
          @tables = without_unused_stacks(tables)
          @columns = { **frames, **stacks, **measurements, **timed("timeline", @tables.timeline),
                       **timed("gc_pauses", @tables.gc_pauses) }
        end

        # Both take lists of numbers by name. The second keeps their differences.
        def add(lists) = tap { lists.each { |name, list| @columns[name] = Column.from(list) } }
        def add_steps(lists) = tap { lists.each { |name, list| @columns[name] = signed(steps(Column.from(list))) } }

        def sizes = @columns.transform_values(&:size)
        def bytes = @columns.values.map { _1.to_a.pack("w*") }.join

        private

        def without_unused_stacks(tables)
          count = tables.parents.size
          used = tables.parents.sum_up(tables.rows_by_stack + occurrences(tables.timeline.fetch("stack"), count))
          keys = ((tables.stacks.fetch("frame") + 1) * occurrences(used.rows_at_least(1), count)) - 1
          moved_to, parents, frames = tables.parents.merge_stacks(keys)
          tables.remap("stack", moved_to).with(stacks: { "parent" => parents, "frame" => frames })
        end

        def frames
          { "frames.function" => signed(steps(tables.frames.fetch("function"))),
            "frames.line" => signed(steps(tables.frames.fetch("line"))) }
        end

        def stacks
          { "stacks.parent" => Column.ids(tables.parents.size) - tables.parents,
            "stacks.frame" => tables.stacks.fetch("frame") }
        end

        def measurements
          table = tables.measurements
          table.slice("context", *tables.amounts, *EXTRA_METRICS).merge("stack" => signed(steps(table.fetch("stack"))))
               .transform_keys { "measurements.#{_1}" }
        end

        # A span mostly starts where the one before it ended.
        def timed(name, table)
          starts = table.fetch("start_ns")
          gaps = starts - previous(starts + table.fetch("duration_ns"))
          table.merge("start_ns" => signed(gaps)).transform_keys { "#{name}.#{_1}" }
        end

        def occurrences(ids, count) = ((ids * 0) + 1).sum_by(ids, count)

        # The first row's is -1.
        def previous(column) = column.take(Column.ids(column.size) - 1)
        def steps(column) = column - previous(column)

        # 0, -1, 1, -2 become 0, 1, 2, 3.
        def signed(column)
          negative = occurrences((column * -1).rows_at_least(1), column.size)
          (column * ((negative * -4) + 2)) - negative
        end
      end
    end
  end
end
