# frozen_string_literal: true

require_relative "../../analysis/requires"
require_relative "base"

module Rbsight
  module Report
    module Text
      # The tree of loaded files, the costliest files, and each gem's share.
      class RequireTree < Base
        ROWS = 30
        TOP_ROWS = 10

        private

        def requires = @requires ||= Analysis::Requires.new(tables)
        def empty? = requires.total.zero?
        def short(node) = Model::SourcePath.short(node.file)

        def empty_message
          hint = " A trace has it if it is of a whole process, with C calls." if tables.trace?
          "No loading of files was recorded.#{hint}"
        end

        def write_body
          write_tree
          terminal.line
          write_list("file", requires.to_a.sort_by { [-_1.own, _1.file] }.map { [short(_1), _1.own] })
          terminal.line
          write_list("gem", requires.by_gem)
        end

        # No file is costlier than the one that loaded it, so the costliest form a tree.
        def write_tree
          all = requires.to_a
          least = [view.limited(all, ROWS).last&.total || 0, view.floor, 1].max
          table = Table.new(terminal, %w[total total% self], "loaded files")
          each_in_order(least) do |node, depth|
            table.add([amount(node.total), share(node.total), amount(node.own)], short(node), prefix: " " * depth)
          end
          table.write
          rest = all.count { _1.total < least }
          note("… #{Units.plural(rest, "more file")} (--limit 0 shows all)") if rest.positive?
        end

        def each_in_order(least)
          pending = requires.roots.reverse.product([0])
          while (top = pending.pop)
            node, depth = top
            next if node.total < least

            yield node, depth
            pending.concat(node.children.reverse.product([depth + 1]))
          end
        end

        def write_list(heading, rows)
          table = Table.new(terminal, %w[self self%], heading)
          shown = view.limited(rows, TOP_ROWS).select { |_, own| own >= [view.floor, 1].max }
          shown.each { |name, own| table.add([amount(own), share(own)], name) }
          table.write
        end

        def notes
          return super if empty?

          estimate = "Reading and compiling are shared among the files that one caller loads, by their lengths."
          initializers = "--by initializer has Rails' initializers." if tables.entries.any? { _1.key == "initializer" }
          [(estimate if tables.memory? || tables.native?), initializers, *super].compact
        end
      end
    end
  end
end
