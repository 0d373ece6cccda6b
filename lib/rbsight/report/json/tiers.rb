# frozen_string_literal: true

require_relative "../../analysis/lookups"
require_relative "../jit_words"

module Rbsight
  module Report
    module Json
      # The JSON fields that come from a sample's machine code: tiers, the JIT and, with --native, method lookups.
      class Tiers
        COUNTERS = %w[compile_ns compiled_methods invalidations side_exits code_bytes].freeze

        def initialize(view)
          @tables = view.tables
          @tiers = view.tiers
          @words = JitWords.new(view)
        end

        def to_h
          { tiers: (tiers.split.transform_keys { :"#{_1}_ns" } if tiers.known?), jit: (jit if tiers.jit_name),
            sites: sites }.compact
        end

        private

        attr_reader :tables, :tiers

        def jit
          { name: tiers.jit_name, **COUNTERS.to_h { [_1.to_sym, tiers.counter(_1)] },
            side_exits_by_cause: (tiers.exit_counts if tiers.exit_counts.any?),
            exit_lines: (tiers.exits.map { { **place(_1), interpreted_ns: _1.time } } if tiers.known?),
            reasons: (reasons if tiers.known?) }.compact
        end

        def reasons = @words.rows.map { { **place(_1), reason: _1.reason, time_ns: _1.time } }

        def place(row)
          function = tables.functions[row.function]
          { function: function.name, file: function.file, line: row.line }
        end

        def sites
          return unless tables.native? && tiers.ruby_has_symbols?

          Analysis::Lookups.new(tables).to_a
                           .map { { **place(_1), method: _1.name, lookup_ns: _1.time, samples: _1.samples } }
        end
      end
    end
  end
end
