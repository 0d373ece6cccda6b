# frozen_string_literal: true

require "shellwords"
require_relative "flat"
require_relative "sites"

module Rbsight
  module Report
    module Text
      # The one screen that `rbsight record` prints.
      module Summary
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

        def self.next_format(tables)
          return "sites" if tables.sites?

          tables.lines? ? "annotate" : "tree"
        end

        def self.write(tables, path, io)
          (tables.sites? ? TopFindings : TopMethods).new(View.new(tables)).write(io)
          terminal = Terminal.new(io)
          terminal.line
          word = path.match?(%r{\A[[:alnum:]_./-]+\z}) ? path : Shellwords.escape(path)
          terminal.paragraph("Saved #{path}. Next: rbsight report #{word} -f #{next_format(tables)}")
          unit = (%w[test route job] & tables.entries.map(&:key)).first
          terminal.paragraph("For the cost of each #{unit}: rbsight report #{word} --by #{unit}") if unit
          terminal.paragraph("To look for a leak, add --measure retained_bytes.") if tables.memory?
        end
      end
    end
  end
end
