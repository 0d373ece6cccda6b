# frozen_string_literal: true

require_relative "../report/heading"

module Rbsight
  module Diff
    # A comparison's figures as people read them.
    module Wording
      NOUNS = { "bytes" => "allocated bytes", "allocations" => "allocated objects", "misses" => "cache misses",
                "site_calls" => "calls" }.freeze
      ENTRIES = { "route" => %w[request requests], "job" => %w[job jobs], "test" => %w[test tests],
                  "suite" => %w[test tests] }.freeze

      module_function

      def noun(metric, tables)
        metric == "time" ? Report::Heading.measure(tables) : NOUNS.fetch(metric) { metric.tr("_", " ") }
      end

      # [one, many] of a label's entries.
      def entry_nouns(key) = ENTRIES.fetch(key) { ["entry into #{key}", "entries"] }

      # A request may make 2.5 queries on average.
      def amount(number, unit)
        fraction = number < 100 && number != number.round && !%w[nanoseconds bytes].include?(unit)
        fraction ? format("%.3g", number) : Report::Units.amount(number.round, unit)
      end

      def movement(change, unit) = "#{amount(change.before, unit)} → #{amount(change.after, unit)}"
      def signed(change, unit) = "#{change.change.negative? ? "-" : "+"}#{amount(change.change.abs, unit)}"

      # From ten times as much, a factor reads better.
      def share(share)
        return "new" if share.infinite?
        return "×#{Report::Units.count((share + 1).round)}" if share >= 9

        if share.zero?
          "0.0%"
        else
          format("%+.*f%%", share.abs < 0.0005 ? 3 : 1, share * 100)
        end
      end

      def ratio(change) = change.after.zero? && !change.change.zero? ? "gone" : share(change.share)
      def percent(share) = share(share).delete("+-")
    end
  end
end
