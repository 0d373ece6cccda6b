# frozen_string_literal: true

module Rbsight
  # Lengths of time as users write them.
  module Duration
    SECONDS_IN = { "us" => 0.000001r, "µs" => 0.000001r, "ms" => 0.001r, "s" => 1, "m" => 60, "h" => 3600 }.freeze

    class << self
      # From a number of seconds, or from text with a unit.
      def seconds(name, value)
        return value.to_r.round(6).to_r if value.is_a?(Numeric) && value.finite?

        text = value.to_s.dup.force_encoding(Encoding::UTF_8).scrub
        number, unit = text.match(/\A(\d+(?:\.\d+)?) ?(\D+)\z/)&.captures
        return SECONDS_IN.fetch(unit) * number.to_r if SECONDS_IN.key?(unit)

        raise ArgumentError, "#{name} needs a unit, as in 500us, 1ms or 2s, not #{value.inspect}"
      end

      def within(name, value, shortest, longest)
        length = seconds(name, value)
        return length if length.between?(seconds(name, shortest), seconds(name, longest))

        raise ArgumentError, "#{name} must be from #{shortest} to #{longest}, not #{value}"
      end
    end
  end
  private_constant :Duration
end
