# frozen_string_literal: true

require_relative "../../analysis/requires"

module Rbsight
  module Report
    module Html
      # The requires report, for each of the profile's amounts.
      class RequireRows
        # Files with less than this part of all loading are left out.
        LEAST_PART = 2000

        def initialize(view, files)
          @tables = view.tables
          @files = files
        end

        def to_h
          return {} if @tables.sites? || @tables.functions.none? { Analysis::Requires::LOADERS.match?(_1.name) }

          @tables.amounts.to_h { [_1, report(Analysis::Requires.new(measuring(_1)))] }
        end

        private

        def measuring(amount) = @tables.with(meta: @tables.meta.merge("measure" => amount))

        def report(requires)
          { total: requires.total, count: requires.to_a.size, tree: in_order(requires),
            gems: requires.by_gem.select { _1.last.positive? } }
        end

        # Each file is followed by those that it loads.
        def in_order(requires)
          least = [requires.total / LEAST_PART, 1].max
          pending = requires.roots.reverse.product([0])
          rows = []
          while (top = pending.pop)
            node, depth = top
            next if node.total < least

            rows << { file: @files.id(node.file), depth:, self: node.own, total: node.total }
            pending.concat(node.children.reverse.product([depth + 1]))
          end
          rows
        end
      end
    end
  end
end
