# frozen_string_literal: true

module Rbsight
  module Recording
    # Lengths of time as users write them.
    module Duration
      # Microseconds come with the micro sign and with the Greek mu.
      UNITS = { 0.000000001r => %w[ns nsec nanosecond], 0.000001r => %w[us usec µs µsec μs μsec microsecond],
                0.001r => %w[ms msec millisecond], 1r => %w[s sec second], 60r => %w[m min minute],
                3600r => %w[h hr hour] }.freeze
      SECONDS_IN = UNITS.flat_map { |seconds, names| names.product([seconds]) }.to_h.freeze

      class << self
        # From a number of seconds, or from text with a unit.
        def seconds(name, value)
          return value.to_r.round(6).to_r if value.is_a?(Numeric) && value.finite?

          text = value.to_s.dup.force_encoding(Encoding::UTF_8).scrub.strip.downcase
          number, unit = text.match(/\A\+?(\d+\.?\d*|\.\d+)[[:space:]]*(\D+)\z/)&.captures
          each = SECONDS_IN[unit] || (SECONDS_IN[unit.delete_suffix("s")] if unit && unit.size > 2)
          return each * "0#{number}".to_r if each

          raise ArgumentError, "#{name} #{fault_of(text)}, not #{value.inspect}"
        end

        def within(name, value, shortest, longest)
          length = seconds(name, value)
          return length if length.between?(seconds(name, shortest), seconds(name, longest))

          raise ArgumentError, "#{name} must be from #{shortest} to #{longest}, not #{value}"
        end

        private

        def fault_of(text)
          case text
          when /\A[-−]/ then "cannot be negative: it needs a length of time, as in 1ms"
          when /\A\d*,\d/ then "takes no comma: write a decimal point, as in 1.5ms"
          when /\A[\d.]+[[:space:]]*[[:alpha:]]/ then "needs one number and a unit of us, ms, s, min or h"
          else "needs a unit, as in 500us, 1ms or 2s"
          end
        end
      end
    end
  end
end
