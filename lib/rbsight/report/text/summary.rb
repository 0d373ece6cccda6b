# frozen_string_literal: true

require "shellwords"
require_relative "flat"
require_relative "sites"

module Rbsight
  module Report
    module Text
      # The one screen that `rbsight record` prints.
      module Summary
        NEXT_FORMATS = { sample: "annotate", trace: "tree", sites: "sites", memory: "annotate" }.freeze

        # The flat report, shorter.
        class TopMethods < Flat
          ROWS = 10

          private

          def note_the_rest(rest)
            note("… #{Units.plural(rest.size, "more method")} with #{share(rest.sum(&:own))} self") if rest.any?
          end
        end

        # The sites report, shorter.
        class TopFindings < Sites
          FINDINGS = 2

          private

          def write_what_if = nil
        end

        def self.write(tables, path, io)
          (tables.mode == :sites ? TopFindings : TopMethods).new(View.new(tables)).write(io)
          terminal = Terminal.new(io)
          terminal.line
          word = path.match?(%r{\A[[:alnum:]_./-]+\z}) ? path : Shellwords.escape(path)
          terminal.paragraph("Saved #{path}. Next: rbsight report #{word} -f #{NEXT_FORMATS.fetch(tables.mode)}")
          unit = (%w[test route job] & tables.entries.map(&:key)).first
          terminal.paragraph("For the cost of each #{unit}: rbsight report #{word} --by #{unit}") if unit
          terminal.paragraph("To look for a leak, add --measure retained_bytes.") if tables.mode == :memory
        end
      end
    end
  end
end
