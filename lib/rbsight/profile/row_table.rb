# frozen_string_literal: true

require_relative "table"

module Rbsight
  module Model
    # A small table: an array of frozen Structs.
    class RowTable < Table
      COUNT = ->(value) { value.is_a?(Integer) && !value.negative? }
      ID_OR_NIL = ->(value) { value.nil? || COUNT.call(value) }

      # The rows with `field` changed by the block, less those for which that gives -1.
      def self.remap(rows, field, optional: false)
        rows.filter_map do |row|
          next row unless row[field]

          id = yield(row[field])
          row.dup.tap { _1[field] = (id unless id.negative?) }.freeze if optional || id >= 0
        end
      end

      attr_reader :row_class

      def initialize(name, fields, **options)
        super
        @row_class = (_ = Struct).new(*fields.keys)
      end

      def read(maps)
        maps ||= [] unless @required
        expect(maps.is_a?(Array) && maps.all?(Hash))
        names = @fields.keys.map(&:name)
        values = maps.map { _1.values_at(*names) }
        # A field at a time: a profile may have a hundred thousand sites.
        values.transpose.zip(@fields.values) { |column, type| expect(column.all?(pattern(type))) }
        values.map { row_class.new(*_1).freeze }
      end

      def check(rows, tables)
        references.each do |field, reference|
          count = tables.count_of(reference.target)
          expect(rows.all? { (_1[field] || -1) < count })
        end
      end

      def size(rows) = rows.size
      def dump(rows) = rows.map { _1.to_h.compact }

      # `offsets` has, for each part, what to add to its references to each target.
      def join(parts, offsets)
        parts.zip(offsets).flat_map do |part, offset|
          references.reduce(part) do |rows, (field, reference)|
            RowTable.remap(rows, field) { _1 + offset.fetch(reference.target) }
          end
        end
      end

      private

      def pattern(type)
        return type unless type.is_a?(Reference)

        type.optional ? ID_OR_NIL : COUNT
      end

      def remap_field(rows, field, new_ids, optional) = RowTable.remap(rows, field, optional:) { new_ids[_1] }
    end
  end
end
