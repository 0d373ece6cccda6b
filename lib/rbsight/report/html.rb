# frozen_string_literal: true

require "digest/sha2"
require "json"
require "zlib"
require_relative "../viewer/markup"
require_relative "../viewer/payload"

module Rbsight
  module Report
    # The viewer: one file that holds the profile and the program that shows it. Its policy forbids any request.
    class Html
      include Viewer::Markup

      DEFAULTS = { idle: true }.freeze
      STYLES = %w[theme layout parts tables cards source canvases].freeze

      def initialize(view)
        @view = view
      end

      def write(io)
        payload = Viewer::Payload.new(@view)
        boot = Viewer::Assets.script("boot.js")
        program = Viewer::Assets.script("main.js")
        io.write(<<~HTML)
          #{opening(payload.summary.title, STYLES, script: [boot, program].map { Digest::SHA256.base64digest(_1) })}
          <noscript>This page needs JavaScript. The formats graph-html and tree-html do not.</noscript>
          <div id="app"></div>
          <script type="text/plain" id="rows">#{packed(JSON.generate(payload.rows))}</script>
          <script type="text/plain" id="columns">#{packed(payload.columns.bytes)}</script>
          <script type="text/plain" id="program">#{packed(program)}</script>
          <script>#{boot}</script>
          </html>
        HTML
      end

      private

      # Base64 also keeps the profile's names away from the HTML parser.
      def packed(bytes) = [Zlib::Deflate.deflate(bytes)].pack("m0")
    end
  end
end
