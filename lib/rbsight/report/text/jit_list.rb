# frozen_string_literal: true

require_relative "../jit_words"
require_relative "base"

module Rbsight
  module Report
    module Text
      # The time that did not run as JIT code, by reason and then by line.
      class JitList < Base
        LINES = 5
        MIN_PERCENT = 0.5

        def write(io)
          raise Error, "only a sampled profile tells what ran as JIT code" unless tables.samples?

          super
        end

        private

        def words = @words ||= JitWords.new(view)
        def tiers = view.tiers
        def share(time) = Units.percent(time, words.running)
        def floor(percent) = view.pruned? ? view.floor : words.running * percent / 100

        def write_body
          return terminal.paragraph(no_tiers) unless tiers.known?

          TierNotes.new(view).totals.each { terminal.paragraph(_1) }
          return terminal.paragraph("No JIT was on. Record again with ruby --yjit.", :bold) unless tiers.jit_name

          terminal.paragraph("YJIT ran out of code memory.", :yellow) if words.out_of_memory?
          write_reasons
        end

        def no_tiers = "These samples do not tell what ran as JIT code. That needs signals, and Linux on x86-64."

        def write_reasons
          groups = words.rows.group_by(&:reason).values.sort_by { -_1.sum(&:time) }
          shown, rest = groups.partition { _1.sum(&:time) >= floor(MIN_PERCENT) }
          shown.each { write_reason(_1) }
          terminal.line if shown.empty? || rest.any?
          terminal.paragraph("Nothing much keeps this code from #{tiers.jit_name}.", :bold) if shown.empty?
          return if rest.empty?

          note("… #{Units.plural(rest.size, "more reason")} with #{share(rest.flatten.sum(&:time))} " \
               "(--limit 0 shows all)")
        end

        def write_reason(rows)
          reason = rows.fetch(0).reason
          terminal.line
          terminal.paragraph("#{share(rows.sum(&:time))}  #{words.title(reason)}", :bold)
          terminal.paragraph(words.explanation(reason))
          shown = view.limited(rows.select { _1.equal?(rows.first) || _1.time >= floor(0.1) }, LINES)
          table = Table.new(terminal, %w[time running%], "method")
          shown.each { add_row(table, _1) }
          table.write
          rest = rows.drop(shown.size)
          note("… #{Units.count(rest.size)} more with #{share(rest.sum(&:time))}") if rest.any?
        end

        def add_row(table, row)
          table.add([amount(row.time), share(row.time)], words.function(row).name,
                    place: words.place(row), needs_place: true)
        end

        def notes = [(gap if tiers.known? && tiers.jit_name), *super].compact

        def gap
          return "This profile is from an rbsight that kept no reasons." if tables.detail("jit_reasons").empty?
          return if tiers.ruby_has_symbols?

          "This Ruby has no symbols, so only the interpreter's time is explained. Install its debug package."
        end
      end
    end
  end
end
