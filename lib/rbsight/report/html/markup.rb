# frozen_string_literal: true

require_relative "../terminal"
require_relative "assets"

module Rbsight
  module Report
    module Html
      # What every page is written with.
      module Markup
        ENTITIES = { "&" => "&amp;", "<" => "&lt;", ">" => "&gt;", '"' => "&quot;", "'" => "&#39;" }.freeze
        ICON = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E" \
               "%3Cpath fill='%23d1344b' d='M1 2h14v3H1zM1 6h10v3H1zM3 10h5v3H3z'/%3E%3C/svg%3E"

        private

        def escape(text) = Terminal.safe(text).gsub(/[&<>"']/, ENTITIES)

        # The checksums that end gzipped data. So a profile always gives the same page, and the nonce follows its names.
        def nonce_for(*gzipped) = gzipped.map { _1.unpack1("H16", offset: _1.bytesize - 8) }.join

        # Up to the start of the body. Only the scripts that have the `nonce` may run.
        def opening(title, styles, nonce: nil)
          policy = "default-src 'none'; base-uri 'none'; style-src 'unsafe-inline'; img-src data:" \
                   "#{"; script-src 'nonce-#{nonce}'" if nonce}"
          <<~HTML
            <!DOCTYPE html>
            <html lang="en">
            <meta charset="utf-8">
            <meta http-equiv="Content-Security-Policy" content="#{policy}">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <title>#{escape(title)}</title>
            <link rel="icon" href="#{ICON}">
            <style>#{Assets.styles(styles)}</style>
            <body>
          HTML
        end
      end
    end
  end
end
