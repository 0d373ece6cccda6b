# frozen_string_literal: true

require_relative "column_table"
require_relative "row_table"
require_relative "source_path"

module Rbsight
  module Model
    # Every table of a profile; docs/file-format.md says what the fields mean. An entry here is all that it takes for a
    # table to be read, checked, filtered, merged and saved, and for Tables to have a method of its name.
    module Schema
      class << self
        private

        # The rows are Structs of the class Model::`class_name`. A field's type is anything that has #===.
        def rows(name, class_name, fields, **options)
          RowTable.new(name, fields, **options).tap { Model.const_set(class_name, _1.row_class) }
        end

        def columns(name, fields, **options) = ColumnTable.new(name, fields, **options)
        def reference(target, optional: false) = Reference.new(target, optional).freeze
        def list_of(type) = ->(value) { value.is_a?(Array) && value.all?(type) }
        def map_of(type) = ->(value) { value.is_a?(Hash) && value.values.all?(type) }
        def optional(type) = ->(value) { value.nil? || [value].all?(type) }
      end

      COUNT = RowTable::COUNT
      COUNTS = ColumnTable::COUNTS
      LINES = (-(2**31)...(2**31))
      FLAG = ->(value) { [true, false].include?(value) }
      DETAIL = ->(value) { COUNT.call(value) || FLAG.call(value) }
      RECEIVER = lambda do |value|
        value.is_a?(Hash) && value.values_at("class", "target").all?(String) && COUNT.call(value["calls"])
      end
      PROCESS = reference("process")
      CONTEXT = reference("context")
      FUNCTION = reference("function")
      STACK = reference("stack")

      # Who ran, and which code. A filter that changes one of these keeps the others in step itself.
      STRUCTURE = [
        rows(:processes, :ProcessRow,
             { pid: COUNT, main: FLAG, command: String, ruby: String, jit: optional(String), started_at_ns: COUNT,
               duration_ns: COUNT, details: map_of(DETAIL), losses: map_of(COUNT) }, id: "process", required: true),
        rows(:threads, :ThreadRow,
             { process: PROCESS, number: COUNT, name: String, thread_count: COUNT }, id: "thread", required: true),
        rows(:contexts, :Context,
             { thread: reference("thread"), labels: map_of(String), state: optional(String), tier: optional(String),
               class_name: optional(String), cause: optional(String), jit_reason: optional(String) },
             id: "context", required: true),
        rows(:functions, :Function,
             { name: String, kind: String, file: optional(String), line: optional(Integer),
               last_line: optional(Integer), library: optional(String), role: optional(String),
               build: optional(/\A[^\0]*\z/), uncounted: optional(FLAG) }, id: "function", required: true),
        columns(:frames, { function: FUNCTION, line: LINES, address: COUNTS },
                optional: %i[address], id: "frame", required: true),
        columns(:stacks, { parent: reference("stack", optional: true), frame: reference("frame") },
                id: "stack", required: true)
      ].freeze

      # What was recorded about them. Tables#remap keeps these in step, and drops rows; so one that has an `id` for
      # others to refer to must have only optional references itself.
      FACTS = [
        rows(:metric_types, :MetricType, { name: String, unit: String, kind: String }),
        columns(:measurements, { stack: STACK, context: CONTEXT }, open: true, required: true),
        columns(:timeline, { stack: STACK, context: CONTEXT, start_ns: COUNTS, duration_ns: COUNTS }),
        columns(:gc_pauses, { process: PROCESS, start_ns: COUNTS, duration_ns: COUNTS }),
        rows(:sources, :Excerpt, { function: FUNCTION, line: Integer, text: String }),
        rows(:sites, :SiteRow,
             { context: CONTEXT, function: FUNCTION, line: Integer, node_id: Integer, name: String, kind: String,
               via: optional(String), observable: optional(FLAG), arguments: COUNT, calls: COUNT, classes: COUNT,
               misses: map_of(COUNT), hits: list_of(COUNT), receivers: list_of(RECEIVER) }),
        rows(:shapes, :ShapeRow,
             { context: CONTEXT, function: FUNCTION, line: Integer, class_name: String, shapes: COUNT,
               changes: COUNT, too_complex: FLAG }),
        rows(:invalidations, :InvalidationRow,
             { stack: STACK, context: CONTEXT, cause: String, name: String, times: COUNT }),
        rows(:events, :EventRow,
             { context: CONTEXT, kind: String, name: String, file: optional(String), line: optional(Integer),
               times: COUNT, duration_ns: COUNT, spans: list_of(COUNT), within: optional(String) }),
        rows(:entries, :EntryRow, { context: CONTEXT, key: String, times: COUNT }),
        columns(:single_entries, { context: reference("context", optional: true), keys: COUNTS, start_ns: COUNTS,
                                   duration_ns: COUNTS, weight: (1...(2**40)) }, id: "entry"),
        columns(:other_entries, { context: CONTEXT, keys: COUNTS, times: (1...(2**50)), duration_ns: COUNTS }),
        columns(:entry_samples,
                { entry: reference("entry"), stack: STACK, context: CONTEXT, time_ns: COUNTS, exact: (0...2) }),
        columns(:locks, { stack: STACK, context: CONTEXT, start_ns: COUNTS, duration_ns: COUNTS, lock: COUNTS,
                          role: COUNTS }),
        rows(:holders, :HolderRow,
             { process: PROCESS, parent: COUNT, name: String, class_name: String, file: optional(String),
               line: optional(Integer), repeats: optional(FLAG), objects: COUNT, bytes: COUNT, retained_bytes: COUNT,
               retained_objects: COUNT, grown_bytes: COUNT, dominator: COUNT, other_holder: COUNT }),
        rows(:holder_origins, :HolderOriginRow,
             { process: PROCESS, holder: COUNT, stack: STACK, context: CONTEXT, bytes: COUNT }),
        rows(:machine_code, :CodeRow,
             { process: PROCESS, function: FUNCTION, address: COUNT, hex: /\A\h*\z/,
               lines: optional(list_of(COUNT)), exits: optional(list_of(COUNT)), callees: optional(map_of(String)) })
      ].freeze

      TABLES = (STRUCTURE + FACTS).freeze
      BY_ID = TABLES.select(&:id).to_h { [_1.id, _1] }.freeze
    end

    # A method, a block, a native function or one of the VM's own frames.
    class Function
      # Whether it has no Ruby source that a user could read.
      def core? = kind != "ruby" || SourcePath.origin(file) == :core
    end
  end
end
