# frozen_string_literal: true

require "shellwords"
require_relative "flat"

module Rbsight
  module Report
    # The one screen that `rbsight record` prints.
    class Summary < Flat
      ROWS = 10
      NEXT_FORMATS = { sample: "annotate", trace: "tree" }.freeze

      def initialize(view, path)
        super(view)
        @path = path
      end

      def write(io)
        super
        terminal.line
        path = @path.match?(/\A[[:alnum:]_.\/-]+\z/) ? @path : Shellwords.escape(@path)
        terminal.paragraph("Saved #{@path}. Next: rbsight report #{path} -f #{NEXT_FORMATS.fetch(tables.mode)}")
      end

      private

      def note_the_rest(rest)
        note("… #{Units.plural(rest.size, "more method")} with #{share(rest.sum(&:own))} self") if rest.any?
      end
    end
  end
end
