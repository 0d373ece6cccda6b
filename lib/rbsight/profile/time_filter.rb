# frozen_string_literal: true

require_relative "../report/units"
require_relative "windows"

module Rbsight
  module Model
    # Keeps a range of time, which counts from the start of the earliest process. Its figures come from the timeline.
    class TimeFilter
      NEVER = 2**62

      def self.nanoseconds(name, given) = (Recording::Duration.seconds(name, given) * 1_000_000_000).round

      def initialize(from: nil, to: nil)
        @from = from && from != "0" ? TimeFilter.nanoseconds(:from, from) : 0
        @to = to ? TimeFilter.nanoseconds(:to, to) : NEVER
        raise ArgumentError, "from cannot be negative" if @from.negative?
        raise ArgumentError, "from must be earlier than to" if @from >= @to
      end

      def apply(tables)
        unless tables.samples?
          raise Error, "only a sampled profile can be cut by time; to leave out a warm-up, record with --after"
        end

        ranges = ranges_of(tables)
        windows = Windows.new(tables, tables.threads.each_with_index.to_h { |row, id| [id, [ranges[row.process]]] })
        cut = windows.cut
        refuse(tables) if cut.fetch(:timeline).fetch("duration_ns").sum.zero?
        tables.with(measurements: measurements(tables, cut.fetch(:timeline)), gc_pauses: pauses(tables, ranges),
                    processes: processes(tables, ranges), **cut, **entries(tables, windows))
      end

      private

      def ranges_of(tables)
        origin = tables.processes.map(&:started_at_ns).min.to_i
        tables.processes.map do |process|
          from, to = [@from, @to].map { [_1 + origin - process.started_at_ns, 0].max }
          Windows::Window.new(from, to, 1, from)
        end
      end

      def refuse(tables)
        raise Error, "the profile has nothing in that range; it lasts #{Report::Units.duration(tables.duration_ns)}"
      end

      def processes(tables, ranges) = ranges.each_with_index.map { |range, id| process(tables.processes[id], range) }

      # The recorder's own totals are of the whole run. After a warm-up, the recorded time starts late.
      def process(row, range)
        skipped = row.details.fetch("after_ns", 0)
        length = [range.to, skipped + row.duration_ns].min - [range.from, skipped].max
        changes = { started_at_ns: row.started_at_ns + range.from, duration_ns: [length, 0].max,
                    details: row.details.except("cost_ns", "sampler_cpu_ns", "after_ns") }
        ProcessRow.new(*row.to_h.merge(changes).values).freeze
      end

      def measurements(tables, timeline)
        time = as_measured(tables, timeline.fetch("duration_ns"), timeline.fetch("context"))
        samples = time / tables.detail("interval_ns").max.to_i
        timeline.slice("stack", "context").merge("samples" => samples.choose(samples, 1), "time" => time)
      end

      # Spans have small gaps, and outlast the CPU time that they use. The page scales them likewise.
      def as_measured(tables, time, contexts)
        threads = Column.from(tables.contexts.map(&:thread))
        count = tables.threads.size
        used = tables.by_context("time").sum_by(threads, count)
        spanned = tables.timeline.fetch("duration_ns").sum_by(threads.take(tables.timeline.fetch("context")), count)
        time.share(used.take(threads.take(contexts)), spanned.take(threads.take(contexts)))
      end

      def pauses(tables, ranges)
        fields = %w[process start_ns duration_ns]
        rows = ColumnTable.rows(tables.gc_pauses, *fields).filter_map do |process, start, duration|
          range = ranges[process]
          [process, start - range.shift, duration] if start >= range.from && start < range.to
        end
        ColumnTable.from(fields, rows)
      end

      # An entry counts where it starts. Only single ones have a start, so they stand for the others.
      def entries(tables, windows)
        fields = %w[context keys start_ns duration_ns weight]
        rows = ColumnTable.rows(tables.single_entries, *fields).map do |context, keys, start, *rest|
          window = windows.at(context, start) unless context.negative?
          window ? [context, keys, start - window.shift, *rest] : [-1, keys, start, *rest]
        end
        others = rows.filter_map do |context, keys, _, duration, weight|
          [context, keys, weight - 1, duration * (weight - 1)] if weight > 1 && context >= 0
        end
        singles = ColumnTable.from(fields, rows)
        others = ColumnTable.from(%w[context keys times duration_ns], others)
        { single_entries: singles, other_entries: others, entries: windows.entries(singles, others) }
      end
    end
  end
end
