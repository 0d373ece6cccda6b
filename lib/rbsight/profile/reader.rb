# frozen_string_literal: true

module Rbsight
  module Model
    # Turns a decoded document into Tables, checking every type and reference so that no report has to.
    class Reader
      COUNT = ->(value) { value.is_a?(Integer) && !value.negative? }
      FLAG = ->(value) { [true, false].include?(value) }
      RECEIVER = lambda do |value|
        value.is_a?(Hash) && value.values_at("class", "target").all?(String) && COUNT.call(value["calls"])
      end

      def self.list_of(type) = ->(value) { value.is_a?(Array) && value.all?(type) }
      def self.optional(type) = ->(value) { value.nil? || type === value } # rubocop:disable Style/CaseEquality
      def self.map_of(type) = ->(value) { value.is_a?(Hash) && value.values.all?(type) }

      # In the order of the rows' members.
      FIELDS = {
        processes: { pid: COUNT, main: FLAG, command: String, ruby: String, jit: optional(String), started_at_ns: COUNT,
                     duration_ns: COUNT, details: map_of(->(value) { COUNT.call(value) || FLAG.call(value) }),
                     losses: map_of(COUNT) },
        threads: { process: COUNT, number: COUNT, name: String, thread_count: COUNT },
        contexts: { thread: COUNT, labels: map_of(String), state: optional(String), tier: optional(String),
                    class_name: optional(String) },
        functions: { name: String, kind: String, file: optional(String), line: optional(Integer),
                     last_line: optional(Integer), library: optional(String), role: optional(String),
                     build: optional(/\A[^\0]*\z/) },
        sources: { function: COUNT, line: Integer, text: String },
        sites: { context: COUNT, function: COUNT, line: Integer, node_id: Integer, name: String, kind: String,
                 via: optional(String), observable: optional(FLAG), arguments: COUNT,
                 calls: COUNT, classes: COUNT, misses: map_of(COUNT), hits: list_of(COUNT),
                 receivers: list_of(RECEIVER) },
        shapes: { context: COUNT, function: COUNT, line: Integer, class_name: String, shapes: COUNT, changes: COUNT,
                  too_complex: FLAG },
        invalidations: { stack: COUNT, context: COUNT, cause: String, name: String, times: COUNT },
        events: { context: COUNT, kind: String, name: String, file: optional(String), line: optional(Integer),
                  times: COUNT, duration_ns: COUNT, spans: list_of(COUNT), within: optional(String) },
        entries: { context: COUNT, key: String, times: COUNT },
        machine_code: { process: COUNT, function: COUNT, address: COUNT, hex: /\A\h*\z/,
                        lines: optional(list_of(COUNT)), exits: optional(list_of(COUNT)),
                        callees: optional(map_of(String)) }
      }.freeze
      REQUIRED_COLUMNS = { frames: %w[function line], stacks: %w[parent frame], **Tables::FACTS }.freeze
      OPTIONAL = [:sources, :timeline, :gc_pauses, *Tables::FACT_ROWS].freeze
      # Room is left for the arithmetic of reports, which is in 64 bits.
      LARGEST = 2**60
      LARGEST_LINE = 2**31

      def initialize(document)
        @document = document
      end

      def tables
        parts = { meta: meta }
        FIELDS.each_key { parts[_1] = rows(_1) }
        REQUIRED_COLUMNS.each_key { parts[_1] = columns(_1) }
        Tables.new(**parts).tap { check_references(_1) }
      end

      private

      def expect(part, condition)
        raise FormatError, "is damaged: its #{part} are malformed" unless condition
      end

      def meta
        meta = @document["meta"]
        expect("settings", Reader.map_of(String).call(meta) && meta["mode"] && meta["measure"])
        return meta if Recording::Options::MEASURES[meta["mode"].to_sym]&.include?(meta["measure"].to_sym)

        raise FormatError, "is a #{meta["mode"].inspect} profile of #{meta["measure"].inspect}, " \
                           "which this rbsight does not know: upgrade rbsight"
      end

      def rows(table)
        maps = @document.fetch(table.name) { [] if OPTIONAL.include?(table) }
        expect(table, maps.is_a?(Array) && maps.all?(Hash))
        fields = FIELDS.fetch(table)
        names = fields.keys.map(&:name)
        values = maps.map { _1.values_at(*names) }
        # A field at a time: a profile may have a hundred thousand sites.
        values.transpose.zip(fields.values) { |column, type| expect(table, column.all?(type)) }
        values.map { Tables::ROWS.fetch(table).new(*_1).freeze }
      end

      def columns(table)
        columns = @document.fetch(table.name) do
          REQUIRED_COLUMNS.fetch(table).to_h { [_1, Column.ids(0)] } if OPTIONAL.include?(table)
        end
        expect(table, Reader.map_of(Column).call(columns) && REQUIRED_COLUMNS.fetch(table).all? { columns.key?(_1) } &&
                      columns.values.map(&:size).uniq.one?)
        columns
      end

      def check_references(tables)
        FIELDS.each { |table, fields| (fields.keys & Tables::REFERENCES).each { check_rows(tables, table, _1) } }
        expect(:stacks, tables.parents.parents_first?)
        expect(:measurements, tables.amounts.all? { tables.metric?(_1) })
        REQUIRED_COLUMNS.each_key { check_columns(tables, _1) }
        expect(:frames, tables.frames.fetch("line").within?(-LARGEST_LINE, LARGEST_LINE))
        expect(:measurements, tables.measurements.fetch_values(*tables.metrics).all? { summable?(_1) })
      end

      def summable?(column) = column.within?(0, LARGEST / [column.size, 1].max) || column.to_a.sum < LARGEST

      def check_rows(tables, table, field)
        count = tables.count_of(field.name)
        expect(table, tables.public_send(table).all? { _1[field] < count })
      end

      def check_columns(tables, table)
        tables.public_send(table).except("parent", "line").each do |name, column|
          expect(table, column.within?(0, tables.count_of(name) || LARGEST))
        end
      end
    end
  end
end
