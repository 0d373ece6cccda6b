# frozen_string_literal: true

require_relative "merger"

module Rbsight
  module Model
    # Gives native functions their source files, lines and text, from the debug information of their libraries. That can
    # take seconds, so the profiled process only notes each library's build. Other builds are never asked.
    class DebugInfo
      # `function` is what the code at an address turns out to be; `lines` has offsets and lines in turn.
      Finding = Struct.new(:function, :lines)
      WHOLE_LINES = 120

      # The same tables if there is nothing to add.
      def self.resolve(tables)
        tables.frames.key?("address") && tables.functions.any?(&:build) ? new(tables).resolve : tables
      end

      def initialize(tables)
        @tables = tables
        @functions = tables.functions.dup
        @findings = {}
        @built_at_ns = {}
        @ids = Hash.new { |all, id| all[id] = {} }
        @lines = Hash.new { |all, id| all[id] = [] }
      end

      def resolve
        stretches.group_by { |id, _, _| @functions[id].build }.except(nil).each { |build, some| look_up(build, some) }
        return @tables if @findings.empty?

        resolved = @tables.with(frames: frames, machine_code: machine_code, sources: @tables.sources + excerpts,
                                functions: @functions)
        # Merged profiles may have held one function both with and without its file.
        @functions.uniq.size == @functions.size ? resolved : Merger.new([resolved]).merge
      end

      private

      def frame_rows = @frame_rows ||= @tables.frames.fetch_values("function", "address", "line").map(&:to_a).transpose
      def stretch_of(code) = [code.function, code.address, code.hex.size / 2]

      # [function, address, size] of all that needs a line.
      def stretches
        (frame_rows.map { |id, address, _| [id, address, 1] } + @tables.machine_code.map { stretch_of(_1) }).uniq
      end

      def look_up(build, stretches)
        stretches = stretches.sort_by { |_, address, _| address }
        places, built_at_ns = Native.debug_lines(build, stretches.map { _1.drop(1) })
        stretches.zip(places) { |stretch, place| note(stretch, place, built_at_ns) } if places
      end

      # Static functions of one name turn out to be several. The first keeps the id.
      def note(stretch, place, built_at_ns)
        unresolved = stretch.first
        file, line, lines = place
        function = Function.new(*@tables.functions[unresolved].to_h.merge(file:, line:, build: nil).values).freeze
        id = @ids[unresolved][function] ||= @ids[unresolved].empty? ? unresolved : @functions.size
        @functions[id] = function
        @findings[stretch] = Finding.new(id, lines)
        return unless lines

        @built_at_ns[id] = built_at_ns
        @lines[id].push(line, *lines.each_slice(2).map(&:last))
      end

      def frames
        rows = frame_rows.map do |id, address, line|
          found = @findings[[id, address, 1]] or next [id, line]

          [found.function, found.lines&.last || @functions[found.function].line || 0]
        end
        @tables.frames.merge(%w[function line].zip(rows.transpose.map { Column.from(_1) }).to_h)
      end

      def machine_code
        @tables.machine_code.map do |code|
          found = @findings[stretch_of(code)] or next code

          CodeRow.new(*code.to_h.merge(found.to_h).values).freeze
        end
      end

      def excerpts
        return [] unless @tables.processes.all? { _1.details["source"] != false }

        @lines.group_by { |id, _| [@functions[id].file, @built_at_ns[id]] }.flat_map do |(file, built_at_ns), functions|
          # Source that is newer than the library is not what it was built from.
          text = Native.read_source(file, built_at_ns)&.gsub("\r\n", "\n")&.lines or next []

          functions.flat_map { |id, lines| excerpts_of(id, lines, text) }
        end
      end

      # A short function whole; of a long one, the lines that have code.
      def excerpts_of(id, lines, text)
        known = lines.uniq.grep(1..text.size).sort
        known = [*known.first..known.last] if known.any? && known.last - known.first < WHOLE_LINES
        known.chunk_while { |last, line| line == last + 1 }
             .map { Excerpt.new(id, _1.first, text[_1.first - 1, _1.size].join).freeze }
      end
    end
  end
end
