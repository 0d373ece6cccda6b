# frozen_string_literal: true

require_relative "../../analysis/waits"
require_relative "../wait_words"
require_relative "base"

module Rbsight
  module Report
    module Text
      # Waiting by cause and line, with what the holder was doing meanwhile.
      class WaitList < Base
        ROWS = 12
        HOLDERS = 3

        private

        def waits = @waits ||= Analysis::Waits.new(tables, view.unfiltered)
        def empty? = waits.to_a.empty?

        def empty_message
          return "Nothing waited." if tables.samples? && tables.measure == :wall

          "Only a sampled profile of wall time has the causes of waits."
        end

        def groups
          all = waits.to_a.group_by { Analysis::Causes::ANYWHERE.include?(_1.kind) ? _1.kind : _1.object_id }.values
          all.sort_by { -_1.sum(&:total_ns) }.select { _1.sum(&:total_ns) >= view.floor }
        end

        def write_body
          waits.deadlocks.each { terminal.paragraph(WaitWords.deadlock(_1), :red) }
          all = groups
          shown = view.limited(all, ROWS)
          table = Table.new(terminal, %w[total total%], "wait", keep: :start)
          shown.each { add_rows(table, _1) }
          table.write
          note("… #{Units.count(all.size - shown.size)} more (--limit 0 shows all)") if shown.size < all.size
        end

        def add_rows(table, rows)
          time = rows.sum(&:total_ns)
          row = rows.fetch(0)
          table.add([amount(time), share(time)], WaitWords.at(row.kind, row.line), style: :bold)
          waits.holders(*rows).first(HOLDERS).select { _1.total_ns * 20 >= time }.each do |holder|
            table.add([amount(holder.total_ns), ""], WaitWords.holder(holder),
                      prefix: row.kind == "join" ? "  which was in " : "  held by ")
          end
        end

        def notes = empty? ? super : ["The holders' times are estimates, from their samples during each wait.", *super]
      end
    end
  end
end
