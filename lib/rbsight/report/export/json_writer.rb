# frozen_string_literal: true

require "json"
require_relative "rows"

module Rbsight
  module Report
    module Export
      # Writes JSON whose big arrays come straight from columns.
      class JsonWriter
        # Some of the rows of a template that ends with a comma.
        List = Struct.new(:rows, :range)
        NESTED = ->(value) { value.is_a?(Enumerable) || value.is_a?(Column) }
        BUFFER_SIZE = 1 << 16

        def initialize(out)
          @out = out
          @buffer = +"".b
        end

        def write(document)
          add(document)
          flush
        end

        def <<(text)
          @buffer << text.b
          flush if @buffer.size > BUFFER_SIZE
          self
        end

        private

        def flush
          @out << @buffer
          @buffer = +"".b
        end

        def add(value)
          case value
          when Hash then enclose("{", value.to_a, "}") { |key, item| add_pair(key, item) }
          when Array then value.any?(NESTED) ? enclose("[", value, "]") { add(_1) } : self << JSON.generate(value)
          when Column then add_list(Rows.new(value, ","), 0...value.size)
          when List then add_list(value.rows, value.range)
          else self << JSON.generate(value)
          end
        end

        def add_pair(key, value)
          self << "#{JSON.generate(key.to_s)}:"
          add(value)
        end

        def add_list(rows, range)
          self << "["
          rows.write(self, range, trim: 1)
          self << "]"
        end

        def enclose(opening, items, closing)
          self << opening
          items.each_with_index do |item, index|
            self << "," if index.positive?
            yield item
          end
          self << closing
        end
      end
    end
  end
end
