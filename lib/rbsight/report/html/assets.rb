# frozen_string_literal: true

module Rbsight
  module Report
    # What the HTML reports are made of.
    module Html
      # The pages' styles and scripts, read from the gem. The scripts are ES modules so that they can be checked; they
      # are joined into one scope, so no two may have a top-level name in common, and imports are never renamed.
      module Assets
        FOLDER = File.expand_path("../../viewer", __dir__)
        IMPORT = /^import \{[^}]*\} from "([^"]+)";\n/
        # Only those that fill their lines, which cannot be inside a string.
        COMMENT = %r{^ *(?:/\*(?:(?!\*/).)*\*/|//[^\n]*)\n}m

        class << self
          def styles(names) = names.map { compact(read(File.join(FOLDER, "css", "#{_1}.css"))) }.join

          def script(entry)
            modules = {}
            gather(File.join(FOLDER, "js", entry), modules)
            %(\n"use strict";\n{\n#{compact(modules.values.join.gsub(IMPORT, "").gsub(/^export /, ""))}}\n)
          end

          private

          def read(path) = File.binread(path).force_encoding(Encoding::UTF_8).gsub("\r\n", "\n")
          def compact(text) = text.gsub(COMMENT, "").gsub(/^\s+/, "")

          # Each module goes after those that it imports.
          def gather(path, modules)
            return if modules.key?(path)

            text = read(path)
            text.scan(IMPORT).flatten.each { gather(File.expand_path(_1, File.dirname(path)), modules) }
            modules[path] = text
          end
        end
      end
    end
  end
end
