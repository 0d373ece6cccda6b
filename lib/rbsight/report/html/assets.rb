# frozen_string_literal: true

module Rbsight
  module Report
    # What the HTML reports are made of.
    module Html
      # The pages' styles and scripts, read from the gem. `rake viewer:bundle` makes the scripts from viewer/js.
      module Assets
        FOLDER = File.expand_path("../../viewer", __dir__)

        class << self
          def styles(names) = names.map { read("css/#{_1}.css").gsub(/^\s+/, "") }.join
          def script(name) = read("bundle/#{name}.js")
          def template(name) = read("templates/#{name}.html.erb")

          private

          # A browser hashes a script with its line ends as LF, whatever Git made of them.
          def read(path) = File.binread(File.join(FOLDER, path)).force_encoding(Encoding::UTF_8).gsub("\r\n", "\n")
        end
      end
    end
  end
end
