# frozen_string_literal: true

require_relative "../../analysis/entries"

module Rbsight
  module Report
    module Html
      # Single requests, jobs and tests as the page reads them. js/data/entries.js has the other side.
      class EntryRows
        def initialize(view, columns)
          @view = view
          @columns = columns
          @listed = view.tables.samples? ? Model::Latencies.of(columns.tables, view.entry_key) : []
          @by_key = view.tables.samples? ? every_series : []
          @all = (@listed + @by_key).uniq { identity(_1) }
        end

        # Those that are `listed` share no entry. Those that are `whole` have every entry into their label, also inside
        # other labels. This adds to the columns.
        def to_a
          @columns.add(entries.merge(samples))
          whole = @by_key.to_h { [identity(_1), true] }
          @all.each_with_index.map do |one, id|
            { key: one.key, value: one.value, noun: Analysis::Entries.noun(one.key), listed: id < @listed.size,
              whole: whole.key?(identity(one)) }
          end
        end

        private

        def every_series = @columns.tables.entries.map(&:key).uniq.flat_map { Model::Latencies.of(@columns.tables, _1) }
        def identity(series) = [series.key, series.value, series.times]

        def rows = @rows ||= @all.each_with_index.flat_map { |own, series| own.rows.product([series]) }

        def named(table, fields, rows)
          fields.each_with_index.to_h { |name, at| ["#{table}.#{name}", rows.map { _1[at] }] }
        end

        # A bucket of the histogram has no start, and a weight of 0.
        def entries
          timed, sampled = sums
          named("entries", %w[series context duration times total start weight timed sampled], rows.map do |row, series|
            own = case row
                  when Model::Latencies::Single
                    [1, row.duration_ns, row.start_ns, row.weight, timed[row.id], sampled[row.id]]
                  else [row.times, row.total_ns, 0, 0, 0, 0]
                  end
            [series, row.context, row.duration_ns, *own]
          end)
        end

        # Of all of each entry's samples, also those that the filters have dropped.
        def sums
          whole = @view.unfiltered
          entries = whole.entry_samples.fetch("entry")
          time = whole.entry_samples.fetch("time_ns")
          exact = whole.entry_samples.fetch("exact")
          [exact.choose(time, 0), exact.choose(0, time)].map { _1.sum_by(entries, whole.count_of("entry")) }
        end

        def samples
          ids = {}
          rows.each_with_index { |(row, _), id| ids[row.id] ||= id if row.is_a?(Model::Latencies::Single) }
          kept = Model::ColumnTable.rows(@columns.tables.entry_samples, "entry", "stack", "context", "time_ns", "exact")
                                   .filter_map { |entry, *rest| [ids[entry], *rest] if ids.key?(entry) }
          named("entry_samples", %w[entry stack context time exact], kept)
        end
      end
    end
  end
end
