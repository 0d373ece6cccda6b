# frozen_string_literal: true

module Rbsight
  module Model
    # Joins profiles. Equal functions, frames and stacks become one; processes and their threads stay apart.
    class Merger
      def initialize(parts)
        @parts = parts
        check_alike("modes", parts.map(&:mode))
        check_alike("measures", parts.map(&:measure))
        parts.flat_map(&:metric_types).group_by(&:name).each do |name, types|
          check_alike("units of #{name}", types.map(&:unit))
        end
        check_alike("options", parts.map { _1.counts? ? "with --calls" : "without --calls" })
        c_calls = parts.flat_map(&:processes).map { _1.details["c_calls"] }
        return unless c_calls.uniq.size > 1

        raise Error, "cannot merge profiles with and without C calls: the counts would be wrong"
      end

      def merge
        offsets = self.offsets
        joined = Schema::TABLES.to_h { |table| [table.name, table.join(@parts.map { _1[table] }, offsets)] }
        tables = Tables.new(meta: @parts.first.meta.select { |key, value| @parts.all? { _1.meta[key] == value } },
                            **joined)
        tables = merge_stacks(merge_frames(merge_functions(settle_uncounted(tables))))
        tables.with(sources: tables.sources.uniq, metric_types: tables.metric_types.uniq(&:name))
      end

      private

      def check_alike(what, values)
        raise Error, "cannot merge profiles of different #{what}: #{values.uniq.join(" and ")}" if values.uniq.size > 1
      end

      # For each part, how many rows of each table come before its own.
      def offsets
        before = Schema::BY_ID.transform_values { 0 }
        @parts.map { |part| before.tap { before = before.to_h { |id, count| [id, count + part.count_of(id)] } } }
      end

      # A method that one process could not count has no count at all.
      def settle_uncounted(tables)
        uncounted = tables.functions.select(&:uncounted).to_h { [_1.dup.tap { |one| one.uncounted = nil }, _1] }
        return tables if uncounted.empty? || !tables.counts?

        functions = tables.functions.map { uncounted.fetch(_1, _1) }
        counted = Column.from(functions.map { _1.uncounted ? 0 : 1 }).take(tables.functions_of_stacks)
        calls = tables.measurements.fetch("calls") * counted.take(tables.measurements.fetch("stack"))
        tables.with(functions:, measurements: tables.measurements.merge("calls" => calls))
      end

      def merge_functions(tables)
        ids = {}
        new_ids = Column.from(tables.functions.map { ids[_1] ||= ids.size })
        frames = tables.frames.merge("function" => new_ids.take(tables.frames.fetch("function")))
        tables.remap("function", new_ids).with(functions: ids.keys, frames:)
      end

      def merge_frames(tables)
        frames = tables.frames
        new_ids, distinct =
          frames.values.reduce([frames.fetch("function")]) { |(ids), column| ids.number_pairs(column) }
        stacks = tables.stacks.merge("frame" => new_ids.take(tables.stacks.fetch("frame")))
        tables.remap("frame", new_ids).with(frames: frames.transform_values { _1.take(distinct) }, stacks:)
      end

      def merge_stacks(tables)
        moved_to, parents, frames = tables.parents.merge_stacks(tables.stacks.fetch("frame"))
        tables.remap("stack", moved_to).with(stacks: { "parent" => parents, "frame" => frames })
      end
    end
  end
end
