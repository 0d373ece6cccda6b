# frozen_string_literal: true

require_relative "source_path"

module Rbsight
  module Model
    # The rows of a profile's small tables; docs/file-format.md describes their fields.
    ProcessRow = Struct.new(:pid, :main, :command, :ruby, :jit, :started_at_ns, :duration_ns, :details, :losses)
    ThreadRow = Struct.new(:process, :number, :name, :thread_count)
    Context = Struct.new(:thread, :labels, :state, :tier, :class_name)
    Function = Struct.new(:name, :kind, :file, :line, :last_line, :library, :role, :build) do
      # Whether it has no Ruby source that a user could read.
      def core? = kind != "ruby" || SourcePath.origin(file) == :core
    end
    Excerpt = Struct.new(:function, :line, :text)
    SiteRow = Struct.new(:context, :function, :line, :node_id, :name, :kind, :via, :observable, :arguments,
                         :calls, :classes, :misses, :hits, :receivers)
    ShapeRow = Struct.new(:context, :function, :line, :class_name, :shapes, :changes, :too_complex)
    InvalidationRow = Struct.new(:stack, :context, :cause, :name, :times)
    CodeRow = Struct.new(:process, :function, :address, :hex, :lines, :exits, :callees)
    EventRow = Struct.new(:context, :kind, :name, :file, :line, :times, :duration_ns, :spans, :within)
    EntryRow = Struct.new(:context, :key, :times)

    # The model behind Profile. Small tables are arrays of rows; big ones are hashes of columns, by name.
    class Tables
      ROWS = { processes: ProcessRow, threads: ThreadRow, contexts: Context, functions: Function,
               sources: Excerpt, sites: SiteRow, shapes: ShapeRow, invalidations: InvalidationRow,
               events: EventRow, entries: EntryRow, machine_code: CodeRow }.freeze
      # The fields of those rows that hold the id of a row elsewhere.
      REFERENCES = %i[process thread context function stack].freeze
      # Tables whose rows tell of something that happened, with the columns that they always have. Nothing refers to
      # these rows, and they refer to others through columns called "stack", "context" and "process".
      FACTS = { measurements: %w[stack context], timeline: %w[stack context start_ns duration_ns],
                gc_pauses: %w[process start_ns duration_ns] }.freeze
      # Likewise, of the small tables.
      FACT_ROWS = %i[sites shapes invalidations events entries machine_code].freeze
      MEMORY_AMOUNTS = %w[bytes allocations retained_bytes retained_objects].freeze
      AMOUNTS = ["cycles", *MEMORY_AMOUNTS].to_h { [_1.to_sym, _1] }.freeze

      attr_reader :meta, :processes, :threads, :contexts, :functions, :sources, :frames, :stacks, :measurements,
                  :timeline, :gc_pauses, :sites, :shapes, :invalidations, :events, :entries, :machine_code

      # The rows with `field` changed by the block, if they have it, less those for which that gives -1.
      def self.remap_rows(rows, field)
        return rows unless rows.first&.members&.include?(field)

        rows.filter_map do |row|
          id = yield(row[field])
          row.dup.tap { _1[field] = id }.freeze unless id.negative?
        end
      end

      def initialize(**parts)
        @parts = parts.transform_values(&:freeze).freeze
        @parts.each { |name, part| instance_variable_set(:"@#{name}", part) }
        freeze
      end

      def with(**changes) = Tables.new(**@parts, **changes)

      # Points every "stack", "context" or "process" at its new id, and drops the facts whose new id is -1.
      def remap(reference, new_ids)
        changes = @parts.slice(*FACTS.keys).select { |_, table| table.key?(reference) }.transform_values do |table|
          moved = new_ids.take(table.fetch(reference))
          kept = moved.rows_at_least(0)
          table.merge(reference => moved).transform_values { _1.take(kept) }
        end
        rows = @parts.slice(*FACT_ROWS).transform_values do |table|
          Tables.remap_rows(table, reference.to_sym) { new_ids[_1] }
        end
        with(**changes, **rows)
      end

      # How many rows a column of this name may refer to.
      def count_of(reference)
        { "stack" => parents, "context" => contexts, "process" => processes, "thread" => threads,
          "function" => functions, "frame" => frames.fetch("line") }[reference]&.size
      end

      def mode = meta.fetch("mode").to_sym
      def measure = meta.fetch("measure").to_sym

      # The name of the metric that the measure fills.
      def amount = mode == :sites ? "invalidations" : AMOUNTS.fetch(measure, "time")
      # Every metric that could be the amount: a memory profile has several.
      def amounts = mode == :memory ? MEMORY_AMOUNTS : [amount]
      def metrics = measurements.keys - %w[stack context]
      def metric?(name) = measurements.key?(name)
      def total(metric) = metric?(metric) ? measurements.fetch(metric).sum : 0

      def parents = stacks.fetch("parent")
      def functions_of_stacks = frames.fetch("function").take(stacks.fetch("frame"))
      def by_stack(metric) = measurements.fetch(metric).sum_by(measurements.fetch("stack"), parents.size)
      def rows_by_stack = measurements.fetch("stack").then { ((_1 * 0) + 1).sum_by(_1, parents.size) }
      def by_context(metric) = measurements.fetch(metric).sum_by(measurements.fetch("context"), contexts.size)

      # A process has a row for each period, and the same threads run through them all.
      def count_threads(rows)
        by_row = rows.group_by(&:process).map { |process, some| [processes[process].pid, some.sum(&:thread_count)] }
        by_row.group_by(&:first).sum { |_, counts| counts.map(&:last).max || 0 }
      end

      def native? = processes.any? { _1.details["native"] }
      def detail(name) = processes.filter_map { _1.details[name] }

      # For each stack, its innermost frame of a Ruby or C method, or -1.
      def method_frames
        is_method = Column.from(functions.map { %w[ruby c].include?(_1.kind) ? 1 : 0 }).take(functions_of_stacks)
        parents.inherit(((stacks.fetch("frame") + 1) * is_method) - 1)
      end

      # The measured amount of each stack, in the contexts that the block accepts.
      def by_stack_where
        accepted = Column.from(contexts.map { yield(_1) ? 1 : 0 }).take(measurements.fetch("context"))
        (measurements.fetch(amount) * accepted).sum_by(measurements.fetch("stack"), parents.size)
      end

      # The sum of the measured amount for each value that the block gives a context.
      def amount_by(metric = amount)
        contexts.zip(by_context(metric).to_a).each_with_object(Hash.new(0)) do |(context, sum), sums|
          sums[yield(context)] += sum
        end
      end

      def losses = processes.map(&:losses).reduce({}) { |all, some| all.merge(some) { |_, a, b| a + b } }.freeze

      # The time during which any process was being recorded.
      def duration_ns
        reached = 0
        processes.sort_by(&:started_at_ns).sum do |process|
          start = [process.started_at_ns, reached].max
          reached = [process.started_at_ns + process.duration_ns, start].max
          reached - start
        end
      end

      def to_document
        @parts.to_h { |name, part| [name, ROWS.key?(name) ? part.map { _1.to_h.compact } : part] }
      end
    end
  end
end
