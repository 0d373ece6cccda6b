# frozen_string_literal: true

require "digest/sha2"
require "erb"
require_relative "../terminal"
require_relative "assets"

module Rbsight
  module Report
    module Html
      # What every page is written with.
      module Markup
        private

        def escape(text) = ERB::Util.html_escape(Terminal.safe(text))

        # A template sees the `locals`, and the methods of the page.
        def render(template, **locals)
          scope = binding
          locals.each { |name, value| scope.local_variable_set(name, value) }
          ERB.new(Assets.template(template), trim_mode: "-").result(scope)
        end

        # A whole page, in which only the `scripts` may run.
        def page(title, body, styles:, scripts: [])
          sources = scripts.map { "'sha256-#{[Digest::SHA256.digest(_1)].pack("m0")}'" }
          render("layout", title:, body:, styles: Assets.styles(styles), sources:)
        end
      end
    end
  end
end
