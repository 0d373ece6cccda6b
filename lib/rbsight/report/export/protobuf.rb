# frozen_string_literal: true

require_relative "rows"

module Rbsight
  module Report
    module Export
      # The little of the protocol buffers wire format that pprof needs.
      module Protobuf
        VARINT = 0
        SIZED = 2

        class << self
          # From field numbers to integers and strings, which may be messages. An array repeats its field.
          def message(fields)
            fields.each_with_object(+"".b) do |(number, values), bytes|
              (values.is_a?(Array) ? values : [values]).each { bytes << field(number, _1) }
            end
          end

          # These two are for Rows templates.
          def numbers(number, column) = [key(number, VARINT), Rows.varint(column)]
          def nested(number, *parts) = [key(number, SIZED), Rows.sized(*parts)]

          def varint(value)
            value &= 0xFFFF_FFFF_FFFF_FFFF if value.negative?
            *low, high = value.digits(128)
            [*low.map { _1 | 128 }, high].pack("C*")
          end

          private

          def key(number, type) = varint((number << 3) | type)

          def field(number, value)
            return key(number, VARINT) + varint(value) if value.is_a?(Integer)

            key(number, SIZED) + varint(value.bytesize) + value.b
          end
        end
      end
    end
  end
end
