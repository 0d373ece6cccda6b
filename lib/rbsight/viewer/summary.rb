# frozen_string_literal: true

require "stringio"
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
        text = StringIO.new(+"")
        Report::Heading.new(view).write(Terminal.new(text, {}))
        lines = text.string.lines(chomp: true)
        @title = lines.shift.to_s
        warnings, @notes = lines.partition { _1.start_with?(WARNING) }
        @warnings = warnings.map { _1.delete_prefix(WARNING) }
      end
    end
  end
end
