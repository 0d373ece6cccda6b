# frozen_string_literal: true

require_relative "tables"

module Rbsight
  module Model
    # Turns a decoded document into Tables, checking every type and reference so that no report has to.
    class Reader
      def initialize(document)
        @document = document
      end

      def tables
        tables = Tables.new(meta:, **Schema::TABLES.to_h { [_1.name, _1.read(@document[_1.name.name])] })
        Schema::TABLES.each { _1.check(tables[_1], tables) }
        tables = tables.with(metric_types: Metrics.types(tables.metric_types, tables.metrics, tables.measure.name))
        expect(:stacks, tables.parents.parents_first?)
        expect(:measurements, tables.amounts.any? && tables.metrics.all? { summable?(tables.measurements.fetch(_1)) })
        tables
      end

      private

      def expect(part, condition)
        raise FormatError, "is damaged: its #{part} are malformed" unless condition
      end

      def meta
        meta = @document["meta"]
        expect(:settings, meta.is_a?(Hash) && meta.values.all?(String) && meta["mode"] && meta["measure"])
        meta
      end

      def summable?(column)
        largest = ColumnTable::COUNTS.end
        column.within?(0, largest / [column.size, 1].max) || column.to_a.sum < largest
      end
    end
  end
end
