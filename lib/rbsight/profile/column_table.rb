# frozen_string_literal: true

require_relative "table"

module Rbsight
  module Model
    # A big table: a hash of equally long Columns, by name. A field's type is a Reference, or the Range of its values.
    class ColumnTable < Table
      # Room is left for the arithmetic of reports, which is in 64 bits.
      COUNTS = (0...(2**60))

      # The values of these fields, row by row.
      def self.rows(columns, *fields) = fields.map { columns.fetch(_1).to_a }.transpose

      def self.from(fields, rows)
        fields.each_with_index.to_h { |field, at| [field, Column.from(rows.map { _1[at] })] }
      end

      # The `optional` columns may be missing. An `open` table keeps the columns that it does not declare, as COUNTS.
      def initialize(name, fields, optional: [], open: false, **options)
        super(name, fields.transform_keys(&:name), **options)
        @usual = (fields.keys - optional).map(&:name)
        @open = open
      end

      def read(columns)
        columns ||= @usual.to_h { [_1, Column.ids(0)] } unless @required
        expect(columns.is_a?(Hash) && @usual.all? { columns.key?(_1) })
        columns = columns.slice(*@fields.keys) unless @open
        expect(columns.values.all?(Column) && columns.values.map(&:size).uniq.one?)
        columns
      end

      def check(columns, tables)
        columns.each do |field, column|
          type = @fields.fetch(field, COUNTS)
          type = ((type.optional ? -1 : 0)...tables.count_of(type.target)) if type.is_a?(Reference)
          expect(column.within?(type.begin, type.end))
        end
      end

      def size(columns) = columns.fetch(@usual.first).size
      def dump(columns) = columns

      # As RowTable#join. A part that lacks a column has zeros there, or no references.
      def join(parts, offsets)
        parts.flat_map(&:keys).uniq.to_h do |field|
          reference = references[field]
          columns = parts.zip(offsets).map do |part, offset|
            column = part.fetch(field) { (Column.ids(size(part)) * 0) - (reference ? 1 : 0) }
            reference ? column.shift_ids(offset.fetch(reference.target)) : column
          end
          [field, Column.join(columns)]
        end
      end

      private

      def remap_field(columns, field, new_ids, optional)
        return columns unless columns.key?(field)

        moved = columns.merge(field => new_ids.take(columns.fetch(field)))
        return moved if optional

        kept = moved.fetch(field).rows_at_least(0)
        moved.transform_values { _1.take(kept) }
      end
    end
  end
end
