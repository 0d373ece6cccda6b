# frozen_string_literal: true

require_relative "markup"
require_relative "payload"

module Rbsight
  module Report
    module Html
      # The viewer: one file that holds the profile and the program that shows it. Its policy forbids any request.
      class Page
        include Markup

        DEFAULTS = {}.freeze
        STYLES = %w[theme layout parts tables cards source canvases].freeze

        def initialize(view)
          @view = view
        end

        # Base64 also keeps the profile's names away from the HTML parser.
        def write(io)
          payload = Payload.new(@view)
          parts = { rows: Native.json(payload.rows), columns: payload.columns.bytes,
                    program: Assets.script("main.js") }.transform_values { Native.gzip(_1) }
          nonce = nonce_for(*parts.values)
          Output.bytes(io, <<~HTML)
            #{opening(payload.summary.title, STYLES, nonce:)}
            <noscript>This page needs JavaScript. The formats graph-html and tree-html do not.</noscript>
            <div id="app"></div>
            #{parts.map { |id, bytes| %(<script type="text/plain" id="#{id}">#{[bytes].pack("m0")}</script>) }.join("\n")}
            <script nonce="#{nonce}">#{Assets.script("boot.js")}</script>
            </html>
          HTML
        end
      end
    end
  end
end
