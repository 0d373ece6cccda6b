# frozen_string_literal: true

module Rbsight
  # Turns a decoded document into Tables, checking every type and reference so that no report has to.
  class Reader
    COUNT = ->(value) { value.is_a?(Integer) && !value.negative? }
    FLAG = ->(value) { [true, false].include?(value) }

    def self.optional(type) = ->(value) { value.nil? || type === value } # rubocop:disable Style/CaseEquality
    def self.map_of(type) = ->(value) { value.is_a?(Hash) && value.values.all?(type) }

    FIELDS = {
      processes: { pid: COUNT, main: FLAG, command: String, ruby: String, jit: optional(String), started_at_ns: COUNT,
                   duration_ns: COUNT, details: map_of(->(value) { COUNT.call(value) || FLAG.call(value) }),
                   losses: map_of(COUNT) },
      threads: { process: COUNT, number: COUNT, name: String, thread_count: COUNT },
      contexts: { thread: COUNT, labels: map_of(String) },
      functions: { name: String, kind: String, file: optional(String), line: optional(Integer),
                   last_line: optional(Integer) }
    }.freeze
    REQUIRED_COLUMNS = { frames: %w[function line], stacks: %w[parent frame], measurements: %w[stack context] }.freeze
    LARGEST = (2**63) - 1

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
      return meta if Options::MEASURES[meta["mode"].to_sym]&.include?(meta["measure"].to_sym)

      raise FormatError, "is a #{meta["mode"].inspect} profile of #{meta["measure"].inspect}, " \
                         "which this rbsight does not know: upgrade rbsight"
    end

    def rows(table)
      maps = @document[table.name]
      expect(table, maps.is_a?(Array) && maps.all?(Hash))
      maps.map do |map|
        row = Tables::ROWS.fetch(table).new
        FIELDS.fetch(table).each { |field, type| expect(table, [row[field] = map[field.name]].all?(type)) }
        row.freeze
      end
    end

    def columns(table)
      columns = @document[table.name]
      expect(table, Reader.map_of(Column).call(columns) && REQUIRED_COLUMNS.fetch(table).all? { columns.key?(_1) } &&
                    columns.values.map(&:size).uniq.one?)
      columns
    end

    def check_references(tables)
      expect(:threads, tables.threads.all? { _1.process < tables.processes.size })
      expect(:contexts, tables.contexts.all? { _1.thread < tables.threads.size })
      expect(:frames, tables.frames.fetch("function").within?(0, tables.functions.size))
      frame_count = tables.frames.fetch("line").size
      expect(:stacks, tables.parents.parents_first? && tables.stacks.fetch("frame").within?(0, frame_count))
      check_measurements(tables)
    end

    def check_measurements(tables)
      limits = { "stack" => tables.parents.size, "context" => tables.contexts.size }
      expect(:measurements, tables.metric?(tables.amount) &&
                            tables.measurements.all? { |name, column| column.within?(0, limits.fetch(name, LARGEST)) })
    end
  end
  private_constant :Reader
end
