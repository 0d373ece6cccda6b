# frozen_string_literal: true

require_relative "../viewer/markup"
require_relative "flame"
require_relative "sections"

module Rbsight
  module Diff
    # A comparison as one page that needs no network: the verdict, a differential flame graph and the tables.
    class Html
      include Viewer::Markup

      STYLES = %w[theme diff].freeze
      LINES = 30

      def initialize(comparison, limit: nil)
        @comparison = comparison
        @summary = Summary.new(comparison)
        @sections = Sections.new(comparison, limit || LINES)
      end

      # Base64 keeps the profiles' names away from the HTML parser.
      def write(io)
        data = Native.json({ metric: @comparison.main.metric, **Flame.new(@comparison).to_h })
        nonce = nonce_for(Native.gzip(summary.title + data))
        io.write(<<~HTML)
          #{opening(summary.title, STYLES, nonce:)}
          #{header}
          <section id="flame"><noscript>The flame graph needs JavaScript.</noscript></section>
          #{@sections.to_a.map { table(_1) }.join("\n")}
          <script type="text/plain" id="data">#{[data].pack("m0")}</script>
          <script nonce="#{nonce}">#{Viewer::Assets.script("diff/main.js")}</script>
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
        most = section.lines.map { _1.change.abs }.max.to_i
        more = %(<p class="hint">… #{Units.count(section.left_out)} more</p>) if section.left_out.positive?
        <<~HTML
          <section><h2>#{escape(section.title)}</h2><table>
          <tr>#{section.headings.map { %(<th class="number">#{_1}</th>) }.join}<th></th><th>method</th></tr>
          #{section.lines.map { row(_1, most) }.join("\n")}
          </table>#{more}</section>
        HTML
      end

      def row(line, most)
        change = line.change
        bar = %(<i class="#{change.negative? ? "less" : "more"}" style="width:#{50 * change.abs / [most, 1].max}%"></i>)
        %(<tr class="#{line.direction}">#{line.cells.map { %(<td class="number">#{escape(_1)}</td>) }.join}) +
          %(<td class="bar">#{bar}</td><td><button>#{escape(line.function.name)}</button> ) +
          %(<span class="place">#{escape(line.place.to_s)}</span></td></tr>)
      end
    end
  end
end
