# frozen_string_literal: true

require_relative "terminal"

module Rbsight
  module Report
    # Numbers as people read them.
    module Units
      TIME = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].freeze
      LARGE = [[1e12, "T"], [1e9, "G"], [1e6, "M"], [1e3, "k"]].freeze
      BYTES = LARGE.map { |size, prefix| [size, "#{prefix}B"] }.freeze

      class << self
        def duration(nanoseconds) = scaled(nanoseconds, TIME) || (nanoseconds.zero? ? "0" : "#{nanoseconds} ns")
        def bytes(number) = scaled(number, BYTES) || "#{number} B"
        def count(number) = number.to_s.gsub(/\B(?=(\d{3})+\z)/, ",")
        def plural(number, one, many = "#{one}s") = "#{count(number)} #{number == 1 ? one : many}"
        def percent(part, whole) = "#{fixed(whole.zero? ? 0.0 : 1000.0 * part / whole, 1)}%"

        # A figure in the unit of one of a profile's metrics.
        def amount(number, unit)
          case unit
          when "nanoseconds" then duration(number)
          when "bytes" then number.zero? ? "0" : bytes(number)
          when "cycles" then scaled(number, LARGE) || number.to_s
          when "count" then count(number)
          else "#{count(number)} #{Terminal.safe(unit)}"
          end
        end

        private

        # To three significant digits.
        def scaled(number, units)
          size, unit = units.find { |size, _| number >= size * 0.9995 }
          return unless size

          digits = [9.995, 99.95].count { number / size < _1 }
          "#{fixed(number / (size / (10**digits)), digits)} #{unit}"
        end

        # From a number of steps of the last digit. viewer/js/ui/units.js takes the same steps, so that ties fall alike.
        def fixed(steps, digits) = format("%.*f", digits, steps.round(half: :even).fdiv(10**digits))
      end
    end
  end
end
