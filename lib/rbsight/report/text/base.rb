# frozen_string_literal: true

require_relative "../../profile/source_path"
require_relative "../terminal"
require_relative "../units"
require_relative "../heading"
require_relative "../notes"
require_relative "table"

module Rbsight
  module Report
    module Text
      # What the text reports share. A subclass writes its body.
      class Base
        DEFAULTS = {}.freeze
        HEADINGS = { own: "self", own_share: "self%", total: "total", total_share: "total%", wait: "wait",
                     suspended: "suspended", running: "running", total_running: "running",
                     jit_share: "jit%", calls: "calls", per_call: "per call", misses: "misses",
                     invalidations: "invalidations" }.freeze

        def initialize(view)
          @view = view
        end

        def write(io)
          @terminal = Terminal.new(io)
          Heading.new(view).write(terminal)
          terminal.line
          empty? ? terminal.paragraph(empty_message) : write_body
          write_notes
        end

        private

        attr_reader :view, :terminal

        def notes = Notes.new(view).caveats

        def write_notes
          warnings = Notes.new(view).warnings
          lines = notes
          terminal.line if lines.any? || warnings.any?
          lines.each { note(_1) }
          warnings.each { terminal.paragraph("Warning: #{_1}", :yellow) }
        end

        def empty? = view.function_rows.empty? || (tables.memory? && view.whole.zero?)

        def empty_message
          return "No object that was made while recording was retained." if tables.amount.start_with?("retained")
          return "Nothing was recorded." unless tables.samples? && !view.filter.narrows?

          "No sample was taken: the run was too short. Try --interval 100us, or --mode trace."
        end

        def tables = view.tables
        def amount(number) = Units.amount(number, tables.unit)
        def share(number) = Units.percent(number, view.whole)
        def note(text) = terminal.paragraph(text, :dim)

        # Waits get a column only where they amount to something.
        def figures(*shares_and_amounts)
          waits = %i[wait suspended].select { tables.total(_1.name) * 200 > view.whole }
          running = shares_and_amounts.first == :total ? :total_running : :running
          [*(running if view.leads_with_running?), *shares_and_amounts, *waits, *(:calls if tables.metric?("calls")),
           *(:per_call if tables.counts?), *(:jit_share if shares_and_amounts.first == :own && view.tiers.jit?)]
        end

        def new_table(figures, name_heading) = Table.new(terminal, HEADINGS.values_at(*figures), name_heading)

        def add_function(table, figures, row, function_id, **looks)
          function = tables.functions[function_id]
          table.add(figures.map { cell(row, _1) }, function.name, place: place(function), **looks)
        end

        def place(function)
          file = function.file or return function.library
          return if function.name == Model::SourcePath.short(file) && function.line.to_i <= 1

          [function.library ? File.basename(file) : Model::SourcePath.short(file), *function.line&.nonzero?].join(":")
        end

        def cell(row, figure)
          case figure
          when :own_share then share(row.own)
          when :total_share then share(row.total)
          when :jit_share then row.jit.to_i.zero? ? "-" : Units.percent(row.jit, row.own)
          when :calls then row.calls.zero? ? "-" : Units.count(row.calls)
          when :per_call then row.calls.zero? || row.total.zero? ? "-" : amount(row.total.fdiv(row.calls).round)
          else amount(row[figure])
          end
        end
      end
    end
  end
end
