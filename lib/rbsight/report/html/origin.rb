# frozen_string_literal: true

require_relative "../../profile/source_path"

module Rbsight
  module Report
    module Html
      # What a function is coloured by: the name of a colour in css/theme.css.
      module Origin
        BY_PATH = { app: "app", gem: "gem", standard_library: "gem", core: "core" }.freeze

        def self.of(function)
          return "gc" if function.kind == "vm" && function.name.start_with?("(GC ")
          return function.kind if %w[native vm].include?(function.kind)

          function.core? ? "core" : BY_PATH.fetch(Model::SourcePath.origin(function.file))
        end
      end
    end
  end
end
