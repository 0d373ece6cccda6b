# frozen_string_literal: true

require_relative "../source_path"

module Rbsight
  module Viewer
    # The files that a page mentions, each with as much of its text as the profile holds.
    class SourceFiles
      def initialize
        @ids = {}
        @lines = {}
      end

      # -1 for no file.
      def id(path) = path ? @ids[path] ||= @ids.size : -1

      # Merged profiles may hold two versions of a line. Where they differ, neither is shown.
      def add_text(path, excerpt)
        lines = @lines[path] ||= {}
        excerpt.text.each_line(chomp: true).with_index(excerpt.line) do |text, number|
          lines[number] = (text if lines.fetch(number, text) == text)
        end
      end

      def to_a = @ids.keys.map { { path: _1, short: SourcePath.short(_1), runs: runs(@lines.fetch(_1, {})) } }

      private

      # [first line, text] for each unbroken stretch.
      def runs(lines)
        known = lines.compact
        known.keys.sort.slice_when { |before, number| number > before + 1 }
             .map { |numbers| [numbers.first, numbers.map { known[_1] }.join("\n")] }
      end
    end
  end
end
