# frozen_string_literal: true

require_relative "origin"

module Rbsight
  module Report
    module Html
      # Chooses the source that goes into a page: all of the project's, and of the libraries the hottest that fits.
      # Code that the filters left out stays out, as a page may be passed on.
      class Excerpts
        LIBRARY_BYTES = 300_000
        # A C extension that is being loaded has a frame with its path.
        COMPILED = /\.(?:so|bundle)\z/

        def initialize(view)
          @view = view
          @tables = view.tables
          @own, @libraries = used.partition { Origin.of(@tables.functions[_1.function]) == "app" }
        end

        def to_a = @own + fitting
        def cut? = fitting.size < @libraries.size

        private

        attr_reader :view, :tables

        def used
          present = view.function_costs.presence
          with_sites = (tables.sites + tables.shapes).to_h { [_1.function, true] }
          tables.sources.select do |excerpt|
            file = tables.functions[excerpt.function].file
            file && !COMPILED.match?(file) && (present[excerpt.function].positive? || with_sites[excerpt.function])
          end
        end

        def fitting
          return @libraries if view.limit(1).nil?

          room = LIBRARY_BYTES
          @fitting ||= @libraries.sort_by { [-costs[_1.function], _1.function, _1.line] }
                                 .take_while { (room -= _1.text.bytesize) >= 0 }
        end

        # By function.
        def costs
          @costs ||= view.function_costs.total_amount.to_a.tap do |sums|
            tables.sites.each { sums[_1.function] += _1.misses.values.sum }
          end
        end
      end
    end
  end
end
