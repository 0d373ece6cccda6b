# frozen_string_literal: true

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
        data = Native.json({ unit: @comparison.main.unit, **Flame.new(@comparison).to_h })
        nonce = nonce_for(Native.gzip(summary.title + data))
        answer, details = @sections.to_a.map { |sections| sections.map { table(_1) }.join("\n") }
        io.write(<<~HTML)
          #{opening(summary.title, STYLES, nonce:)}
          #{header}
          #{answer}
          <section id="flame"><noscript>The flame graph needs JavaScript.</noscript></section>
          #{details}
          <script type="text/plain" id="data">#{[data].pack("m0")}</script>
          <script nonce="#{nonce}">#{Report::Html::Assets.script("diff/main.js")}</script>
          </html>
        HTML
      end

      private

      attr_reader :summary

      def header
        <<~HTML
          <header>
          <p class="hint">#{escape(summary.title)}</p>
          <h1 class="#{@comparison.verdict}">#{escape(summary.verdict)}</h1>
          #{summary.paragraphs.map { "<p>#{escape(_1)}</p>" }.join}
          #{summary.notes.map { %(<p class="warning">#{escape(_1)}</p>) }.join}
          </header>
        HTML
      end

      def table(section)
        most = section.lines.map { _1.change.change.abs }.max.to_f.nonzero? || 1.0
        more = %(<p class="hint">… #{Report::Units.count(section.left_out)} more</p>) if section.left_out.positive?
        headings = section.headings.map { %(<th class="number">#{escape(_1)}</th>) }.join
        <<~HTML
          <section><h2>#{escape(section.title)}</h2><table>
          <tr><th>#{escape(section.subject)}</th>#{headings}<th></th></tr>
          #{section.lines.map { row(_1, most, section.subject == "method") }.join("\n")}
          </table>#{more}</section>
        HTML
      end

      def row(line, most, in_graph)
        change = line.change.change
        name = in_graph ? "<button>#{escape(line.name)}</button>" : escape(line.name)
        bar = %(<i class="#{change.negative? ? "less" : "more"}" style="width:#{(50 * change.abs / most).round}%"></i>)
        %(<tr class="#{line.direction}"><td>#{name} <span class="place">#{escape(line.place.to_s)}</span></td>) +
          %(#{line.cells.map { %(<td class="number">#{escape(_1)}</td>) }.join}<td class="bar">#{bar}</td></tr>)
      end
    end
  end
end
