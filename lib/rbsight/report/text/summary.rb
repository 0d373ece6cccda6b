# frozen_string_literal: true

require "shellwords"
require_relative "../findings"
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

        def self.quoted(word)
          word.match?(%r{\A[[:alnum:]_./-]+\z}) ? word : Shellwords.escape(word)
        end

        def self.write_findings(view, path, terminal)
          findings = Findings.new(view).to_a(most: 3)
          findings.each do |finding|
            terminal.paragraph(finding.text, :bold)
            terminal.line("  rbsight report #{path} #{Terminal.safe(finding.flags.map { quoted(_1) }.join(" "))}")
          end
          terminal.line if findings.any?
        end

        def self.write(tables, path, io)
          view = View.new(tables)
          terminal = Terminal.new(io)
          word = quoted(path)
          write_findings(view, word, terminal)
          (tables.sites? ? TopFindings : TopMethods).new(view).write(io)
          terminal.line
          terminal.paragraph("Saved #{path}. Next: rbsight report #{word} -f #{next_format(tables)}")
          unit = (%w[test route job] & tables.entries.map(&:key)).first
          terminal.paragraph("For the cost of each #{unit}: rbsight report #{word} --by #{unit}") if unit
          terminal.paragraph("To look for a leak: rbsight report #{word} -f holders") if tables.memory?
        end
      end
    end
  end
end
