# frozen_string_literal: true

require "json"
require_relative "../report/html/markup"
require_relative "flame"
require_relative "sections"

module Rbsight
  module Diff
    # A comparison as one page that needs no network: the verdict, its causes, a differential flame graph and tables.
    class Html
      include Report::Html::Markup

      STYLES = %w[theme diff].freeze

      def initialize(comparison, limit: nil, outlook: nil)
        @comparison = comparison
        @summary = Summary.new(comparison, outlook)
        @sections = Sections.new(comparison, limit)
      end

      # Base64 keeps the profiles' names away from the HTML parser.
      def write(io)
        data = JSON.generate({ unit: @comparison.main.unit, **Flame.new(@comparison).to_h })
        answer, details = @sections.to_a
        script = Report::Html::Assets.script("diff")
        body = render("diff", answer:, details:, data:, script:)
        io.write(page(summary.title, body, styles: STYLES, scripts: [script]))
      end

      private

      attr_reader :summary

      def table(section)
        render("diff_table", section:, most: section.lines.map { _1.change.change.abs }.max.to_f.nonzero? || 1.0)
      end
    end
  end
end
