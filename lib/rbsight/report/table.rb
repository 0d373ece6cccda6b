# frozen_string_literal: true

module Rbsight
  module Report
    # Right-aligned figures, then a name and its place, fitted to the terminal. `keep` says which end of a name.
    class Table
      Line = Struct.new(:cells, :name, :place, :prefix, :style)
      GAP = "  "
      LEAST_PLACE_WIDTH = 14

      def initialize(terminal, headings, name_heading, keep: :end)
        @terminal = terminal
        @keep = keep
        @lines = [Line.new(headings, name_heading, nil, "", :bold)]
      end

      def add(cells, name, place: nil, prefix: "", style: nil)
        @lines << Line.new(cells, Terminal.safe(name), place && Terminal.safe(place), prefix, style)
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

      def label(line, room)
        name = Terminal.fit(line.name, room && [room, 12].max, keep: @keep)
        room &&= room - Terminal.width_of(name) - GAP.size
        place = GAP + Terminal.fit(line.place, room) if line.place && (room.nil? || room >= LEAST_PLACE_WIDTH)
        @terminal.paint(line.prefix, :dim) + @terminal.paint(name, line.style) + @terminal.paint(place.to_s, :dim)
      end
    end
  end
end
