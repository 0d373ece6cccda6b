# frozen_string_literal: true

require_relative "format"

module Rbsight
  module Export
    # One line for each stack, as flamegraph.pl and inferno read them: names from the root, then the amount.
    class Folded < Format
      LINES = false

      private

      def reshape(paths) = shorten(super)

      def write_body
        rows = paths.sums([amount], Column.from(tables.contexts.map { 0 }))
        names = tables.frames.fetch("function").to_a.map { text(tables.functions[_1].name) }
        Rows.new(Rows.stack(:root_first, rows.fetch("stack"), tables.stacks, names, ";"), " ", rows.fetch(amount), "\n")
            .write(self)
      end

      def text(name) = Terminal.safe(name).gsub(";", "\\\\x3B")
    end
  end
end
