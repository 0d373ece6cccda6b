# frozen_string_literal: true

require_relative "../../profile/names"

module Rbsight
  module Report
    module Text
      # Right-aligned figures, then a name and its place, fitted to the terminal. `keep` says which end of a name.
      class Table
        Line = Struct.new(:cells, :name, :place, :prefix, :style, :needs_place)
        GAP = "  "
        LEAST_PLACE_WIDTH = 14

        def initialize(terminal, headings, name_heading, keep: :end)
          @terminal = terminal
          @keep = keep
          @lines = [Line.new(headings, name_heading, nil, "", :bold, false)]
        end

        # With `needs_place`, the name is cut before the file's own name is.
        def add(cells, name, place: nil, prefix: "", style: nil, needs_place: Model::Names.needs_file?(name))
          @lines << Line.new(cells, Terminal.safe(name), place && Terminal.safe(place), prefix, style, needs_place)
        end

        def add_blank = add([], "")

        def write
          widths = @lines.first.cells.each_index.map { |i| @lines.map { _1.cells[i].to_s.size }.max }
          room = @terminal.width && (@terminal.width - widths.sum { _1 + GAP.size })
          @lines.each do |line|
            figures = widths.each_with_index.map { |width, i| line.cells[i].to_s.rjust(width) + GAP }.join
            @terminal.line(@terminal.paint(figures, line.style) + label(line, room && (room - line.prefix.size)))
          end
        end

        private

        def reserved(line, room)
          place = line.place if line.needs_place
          place ? [Terminal.width_of(place[%r{/?[^/]*\z}].to_s) + 1, room / 2].min + GAP.size : 0
        end

        def label(line, room)
          name = Terminal.fit(line.name, room && [room - reserved(line, room), 12].max, keep: @keep)
          room &&= room - Terminal.width_of(name) - GAP.size
          fits = room.nil? || room >= (line.needs_place ? 2 : LEAST_PLACE_WIDTH)
          place = GAP + Terminal.fit(line.place, room) if line.place && fits
          @terminal.paint(line.prefix, :dim) + @terminal.paint(name, line.style) + @terminal.paint(place.to_s, :dim)
        end
      end
    end
  end
end
