# frozen_string_literal: true

require_relative "../holder_notes"
require_relative "base"

module Rbsight
  module Report
    module Text
      # What keeps memory alive. Paths are never cut, as any step may be the one to change.
      class HolderList < Base
        ROWS = 10
        GROWING_ROWS = 5

        private

        def words = view.holder_notes
        def empty? = words.holders.tree.empty?

        def empty_message
          return "Holders need a profile recorded with --mode memory." unless tables.memory?

          "This profile has no holders. They are found as a recording ends, unless the process is killed or runs " \
            "another Ractor."
        end

        def notes
          return super if empty?

          ["Each size is what would be freed without that holder, and + what came while recording.",
           ("The filters choose only the lines that made the objects." if view.filter.narrows?), *super].compact
        end

        def write_body
          write_sizes
          all = words.holders.to_a
          least = words.holders.tree.root.reached_bytes * (view.min_percent || 0) / 100.0
          shown = view.limited(all.select { _1.retained_bytes >= least }, ROWS)
          shown.each { write_holder(_1) }
          note("… #{Units.plural(all.size - shown.size, "more holder")} (--limit 0 shows all)") if shown != all
          write_growing(words.holders.by_growth.first(GROWING_ROWS) - shown) unless view.pruned?
        end

        def write_sizes
          words.sizes.each { terminal.paragraph(_1) }
          terminal.line if words.sizes.any?
        end

        def write_growing(holders)
          return if holders.empty?

          terminal.line
          terminal.paragraph("Smaller, but among those that grew most:", :bold)
          holders.each { write_holder(_1) }
        end

        def write_holder(holder)
          growth = " (+#{Units.bytes(holder.grown_bytes)})" if holder.grown_bytes.positive?
          terminal.line("#{terminal.paint("#{Units.bytes(holder.retained_bytes)}#{growth}:", :bold)} " \
                        "#{Terminal.safe(HolderNotes.path(holder.steps))}")
          words.details(holder).each { terminal.line(terminal.paint("    #{Terminal.safe(_1)}", :dim)) }
        end
      end
    end
  end
end
