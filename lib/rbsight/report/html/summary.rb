# frozen_string_literal: true

require_relative "../heading"
require_relative "../notes"
require_relative "../terminal"

module Rbsight
  module Report
    module Html
      # The heading and notes of the text reports, so that a page says the same of a profile.
      class Summary
        attr_reader :title, :totals, :notes, :warnings

        def initialize(view)
          heading = Heading.new(view)
          notes = Notes.new(view)
          @title = Terminal.safe(heading.title(warnings: 0))
          @totals = heading.totals
          @notes = notes.all.map { Terminal.safe(_1) }
          @warnings = notes.warnings.map { Terminal.safe(_1) }
        end
      end
    end
  end
end
