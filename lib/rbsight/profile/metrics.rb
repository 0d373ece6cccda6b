# frozen_string_literal: true

require_relative "schema"

module Rbsight
  module Model
    # The unit and kind of each metric that a document does not list in its `metric_types`.
    module Metrics
      MEMORY = %w[bytes allocations retained_bytes retained_objects].freeze
      AMOUNTS = ["time", "cycles", *MEMORY, "invalidations"].freeze
      # These adjust the amount, and are in its unit.
      PARTS = %w[wait suspended overhead].freeze
      UNITS = { /\Atime\z|_ns\z/ => "nanoseconds", /bytes\z/ => "bytes", /cycles\z/ => "cycles" }.freeze

      class << self
        # A MetricType for each of `names`, the listed ones first.
        def types(listed, names, measure)
          listed = listed.select { names.include?(_1.name) }.uniq(&:name)
          rest = ((AMOUNTS & names) | names) - listed.map(&:name)
          amounts = listed.select { _1.kind == "amount" }.map(&:name) | (rest & [*AMOUNTS, measure])
          amounts = rest.first(1) if amounts.empty?
          unit = listed.find { _1.name == amounts.first }&.unit || unit_of(amounts.first.to_s)
          listed + rest.map { type(_1, amounts, unit).freeze }
        end

        def unit_of(name) = UNITS.find { |pattern, _| pattern.match?(name) }&.last || "count"

        private

        def type(name, amounts, unit)
          return MetricType.new(name, unit_of(name), "amount") if amounts.include?(name)

          PARTS.include?(name) ? MetricType.new(name, unit, "part") : MetricType.new(name, unit_of(name), "count")
        end
      end
    end
  end
end
