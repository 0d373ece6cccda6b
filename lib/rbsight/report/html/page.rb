# frozen_string_literal: true

require "json"
require "zlib"
require_relative "markup"
require_relative "payload"

module Rbsight
  module Report
    module Html
      # The viewer: one file that holds the profile and the program that shows it. Its policy forbids any request.
      class Page
        include Markup

        DEFAULTS = {}.freeze
        STYLES = %w[theme layout parts tables cards source canvases holders].freeze

        def initialize(view)
          @view = view
        end

        # Base64 also keeps the profile's names away from the HTML parser.
        def write(io)
          payload = Payload.new(@view)
          boot = Assets.script("boot")
          program = Assets.script("main")
          parts = { rows: JSON.generate(payload.rows), columns: payload.columns.bytes, program: }
          body = render("viewer", parts: parts.transform_values { Output.undated(Zlib.gzip(_1)) }, boot:)
          Output.bytes(io, page(payload.summary.title, body, styles: STYLES, scripts: [boot, program]))
        end
      end
    end
  end
end
