# frozen_string_literal: true

module Rbsight
  module Report
    module Export
      # Writes a big table by a template, in C. A template lists strings, which every row repeats, columns, whose values
      # are written in decimal, and the fields that are made here.
      class Rows
        KINDS = %i[literal decimal varint text root_first leaf_first sized].each_with_index.to_h.freeze
        # In the order that binding/writers.c reads.
        Field = Struct.new(:kind, :column, :bytes, :starts, :parents, :keys, :span)

        class << self
          def varint(column) = field(:varint, column)

          # The text stands for every negative value.
          def decimal_or(column, text) = field(:decimal, column, [text])

          # For each row, the text that its value numbers.
          def text(column, texts) = field(:text, column, texts)

          # For each row, the texts of the frames on its stack. `order` is :root_first or :leaf_first.
          def stack(order, column, stacks, texts, separator = "")
            field(order, column, texts.map { _1 + separator }, parents: stacks.fetch("parent"),
                                                               keys: stacks.fetch("frame"), span: separator.bytesize)
          end

          # These parts, after their size as a varint.
          def sized(*parts) = parts.flatten.then { [field(:sized, nil, span: _1.size), *_1] }

          def field(kind, column, texts = [], parents: nil, keys: nil, span: 0)
            starts = Column.from([0, *texts.map(&:bytesize)]).running_sums
            Field.new(KINDS.fetch(kind), column, texts.map(&:b).join, starts, parents, keys, span)
          end
        end

        def initialize(*template)
          fields = template.flatten.map do |part|
            next part if part.is_a?(Field)

            part.is_a?(String) ? Rows.field(:literal, nil, [part]) : Rows.field(:decimal, part)
          end
          @count = fields.filter_map(&:column).fetch(0).size
          @fields = fields.map(&:to_a)
        end

        # `trim` is a number of bytes to leave off the last row, such as its comma.
        def write(out, rows = 0...@count, trim: 0)
          row = rows.begin
          while row < rows.end
            bytes, row = Native.format_rows(@fields, row, rows.end, @count)
            out << (row < rows.end ? bytes : bytes[0, bytes.size - trim].to_s)
          end
        end
      end
    end
  end
end
