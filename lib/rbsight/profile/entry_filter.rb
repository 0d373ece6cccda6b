# frozen_string_literal: true

require_relative "entry_samples"
require_relative "time_filter"

module Rbsight
  module Model
    # Keeps the entries into labels that were slower than a length of time, or than a percentile of their own label's.
    class EntryFilter
      PERCENTILE = /\A\s*p(\d+(?:\.\d+)?)\s*\z/i

      # The first of `keys` that was entered says which entries are meant.
      def initialize(slower_than, keys)
        @given = Report::Terminal.utf8(slower_than.to_s)
        @keys = keys.map(&:to_s)
        @percent = @given[PERCENTILE, 1]&.to_r
        raise ArgumentError, "slower_than takes a percentile below p100, not #{@given}" if @percent && @percent >= 100

        @limit = @percent ? 0 : TimeFilter.nanoseconds(:slower_than, slower_than)
      end

      def apply(tables)
        raise Error, "only a sampled profile has the stacks of single requests, jobs and tests" unless tables.samples?

        groups = slow_groups(tables)
        windows = Windows.new(tables, windows_of(tables, groups.flat_map(&:singles)))
        singles = singles(tables, groups)
        ids = Column.from(groups.flat_map(&:others).map(&:id))
        others = tables.other_entries.transform_values { _1.take(ids) }
        tables.with(**windows.cut, measurements: measurements(tables, groups), single_entries: singles,
                                   other_entries: others, entries: windows.entries(singles, others))
      end

      private

      def slow_groups(tables)
        all = Latencies.of(tables, (@keys & tables.entries.map(&:key)).first)
        raise Error, "the profile has no timed request, job, test or other label" if all.empty?

        slow = all.map { @percent ? _1.beyond(@percent) : _1.between(@limit + 1, _1.max_ns) }.select { _1.rows.any? }
        return slow if slow.any?

        raise Error, "nothing was slower than #{@given}: the slowest took #{Report::Units.duration(all.map(&:max_ns).max)}"
      end

      def windows_of(tables, singles)
        singles.group_by { tables.contexts[_1.context].thread }.transform_values do |own|
          own.map { Windows::Window.new(_1.start_ns, _1.start_ns + _1.duration_ns, _1.weight, 0) }.sort_by(&:to)
        end
      end

      def singles(tables, groups)
        contexts = Array.new(tables.count_of("entry"), -1)
        groups.flat_map(&:singles).each { contexts[_1.id] = _1.context }
        tables.single_entries.merge("context" => Column.from(contexts))
      end

      def measurements(tables, groups)
        samples = EntrySamples.new(tables)
        table = ColumnTable.from(%w[stack context time], groups.flat_map { samples.of(_1) })
        counts = table.fetch("time") / tables.detail("interval_ns").max.to_i
        table.merge("samples" => counts.choose(counts, 1))
      end
    end
  end
end
