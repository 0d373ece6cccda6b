# frozen_string_literal: true

require_relative "../report/heading"
require_relative "../terminal"
require_relative "../units"

module Rbsight
  module Viewer
    # The heading of the text reports, in parts, so that a page says the same of a profile.
    class Summary
      WARNING = "Warning: "

      attr_reader :title, :notes, :warnings

      def initialize(view)
        @lines = []
        Report::Heading.new(view).write(Terminal.new(self, {}))
        @title = @lines.shift.to_s
        warnings, @notes = @lines.partition { _1.start_with?(WARNING) }
        @warnings = warnings.map { _1.delete_prefix(WARNING) }
      end

      # Stands in for an IO, as stringio is a gem.
      def write(*texts) = texts.join.tap { @lines.concat(_1.lines(chomp: true)) }.bytesize
    end
  end
end
