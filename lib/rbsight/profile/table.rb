# frozen_string_literal: true

module Rbsight
  module Model
    # A field that holds the index of a row in the table whose `id` is `target`. When a filter drops that row, the row
    # that refers to it goes too, unless the field is `optional`: then it is nil in a row, and -1 in a column.
    Reference = Struct.new(:target, :optional)

    # One table of the Schema. RowTable and ColumnTable know how to read, check, remap and join its data.
    class Table
      # `id` is what references call a row of this table. `references` has a Reference for each field that is one.
      attr_reader :name, :id, :references

      def initialize(name, fields, id: nil, required: false)
        @name = name
        @fields = fields
        @id = id
        @required = required
        @references = fields.select { |_, type| type.is_a?(Reference) }
      end

      # Points the references to `target` at their new ids, of which -1 is for a row that is gone.
      def remap(data, target, new_ids)
        references.reduce(data) do |all, (field, reference)|
          reference.target == target ? remap_field(all, field, new_ids, reference.optional) : all
        end
      end

      private

      def expect(condition)
        raise FormatError, "is damaged: its #{name} are malformed" unless condition
      end
    end
  end
end
