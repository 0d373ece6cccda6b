# frozen_string_literal: true

require_relative "../../analysis/tails"
require_relative "../wait_words"
require_relative "base"

module Rbsight
  module Report
    module Text
      # The slowest single requests, jobs or tests, and what sets them apart.
      class Slowest < Base
        ROWS = 10
        TAILS = 5
        COLUMNS = { "running" => %w[running], "GVL" => %w[gvl], "GC" => %w[gc], "SQL" => %w[sql],
                    "locks" => %w[lock pool], "other" => %w[queue join io sleep cpu] }.freeze

        private

        def empty? = view.latencies.all? { _1.singles.empty? }

        def empty_message
          "No request, job, test or other label was timed#{" under these filters" if view.filter.narrows?}."
        end

        def tails = @tails ||= Analysis::Tails.new(view.unfiltered)
        def columns = tables.samples? ? COLUMNS : {}

        def write_body
          table = Table.new(terminal, ["time", *columns.keys, "at"], view.latencies.map(&:key).uniq.join(", "))
          view.slowest_entries(ROWS).each { add_entry(table, _1) }
          table.write
          write_tails if tables.samples?
        end

        def add_entry(table, entry)
          split = tails.split(entry)
          cells = columns.values.map { |causes| split.sum { |(cause, _), time| causes.include?(cause) ? time : 0 } }
          line = split.max_by(&:last)&.first&.last
          table.add([entry.max_ns, *cells, start_of(entry.singles.fetch(0))].map { Units.duration(_1) }, entry.value,
                    place: line&.to_s)
        end

        def start_of(single)
          process = tables.processes[tables.threads[tables.contexts[single.context].thread].process]
          process.started_at_ns + single.start_ns - view.unfiltered.processes.map(&:started_at_ns).min.to_i
        end

        def write_tails
          found = view.latencies.filter_map { tails.of(_1) }.max_by(TAILS, &:excess_ns)
          terminal.line if found.any?
          found.each { terminal.paragraph(WaitWords.tail(_1)) }
        end

        def notes
          return super if empty?
          return ["Only a sampled profile splits these times.", *super] unless tables.samples?

          ["Times and long waits are exact; the rest of each split is an estimate from samples. Beside each is its " \
           "costliest line. --slower-than p99 gives any report for the slowest alone.", *super]
        end
      end
    end
  end
end
