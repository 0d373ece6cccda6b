# frozen_string_literal: true

require_relative "../report/text/table"
require_relative "../report/terminal"
require_relative "sections"

module Rbsight
  module Diff
    # A comparison for a terminal.
    class Text
      STYLES = { worse: :red, better: :green }.freeze

      def initialize(comparison, limit: nil, outlook: nil)
        @verdict = comparison.verdict
        @summary = Summary.new(comparison, outlook)
        @sections = Sections.new(comparison, limit)
      end

      def write(io)
        @terminal = Report::Terminal.new(io)
        terminal.paragraph(@summary.title, :bold)
        terminal.paragraph(@summary.verdict, STYLES[@verdict] || :bold)
        @summary.paragraphs.each { terminal.paragraph(_1) }
        @summary.notes.each { terminal.paragraph(_1, :yellow) }
        @sections.to_a.flatten(1).each { write_section(_1) }
      end

      private

      attr_reader :terminal

      def write_section(section)
        terminal.line
        terminal.paragraph("#{section.title}:")
        table = Report::Text::Table.new(terminal, section.headings, section.subject)
        section.lines.each { table.add(_1.cells, _1.name, place: _1.place, style: STYLES[_1.direction]) }
        table.write
        return if section.left_out.zero?

        terminal.paragraph("… #{Report::Units.count(section.left_out)} more (--limit 0 shows all)", :dim)
      end
    end
  end
end
