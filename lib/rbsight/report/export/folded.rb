# frozen_string_literal: true

require_relative "format"
require_relative "tracks"

module Rbsight
  module Report
    module Export
      # One line for each stack, as flamegraph.pl and inferno read them: names from the root, then the amount.
      class Folded < Format
        LINES = false

        private

        def reshape(paths) = shorten(super)

        def write_body
          tracks = Tracks.new(tables, view.by)
          rows = paths.sums([amount], view.by ? tracks.of_contexts : tracks.of_contexts * 0)
          group = view.by ? Rows.text(rows.fetch("group"), tracks.names.map { "#{text(_1)};" }) : ""
          Rows.new(group, Rows.stack(:root_first, rows.fetch("stack"), tables.stacks, names, ";"), " ",
                   rows.fetch(amount), "\n").write(self)
        end

        def names = tables.frames.fetch("function").to_a.map { text(tables.functions[_1].name) }

        # flamegraph.pl would take a number after a name's last space for the count of an earlier profile.
        def text(name) = Terminal.safe(name).gsub(/;|[[:space:]](?=[\d.]+ *\z)/) { escaped(_1) }
        def escaped(text) = text.bytes.map { format("\\x%02X", _1) }.join
      end
    end
  end
end
