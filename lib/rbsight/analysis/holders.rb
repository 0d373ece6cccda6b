# frozen_string_literal: true

require_relative "causes"
require_relative "spans"

module Rbsight
  module Analysis
    # Finds who had what a thread was waiting for. It needs the whole profile, as a filter may keep only the waiter.
    class Holders
      # `cause` is what the holder was mostly doing, and `unit` its request, job or test.
      Holder = Struct.new(:line, :cause, :unit, :total_ns)
      # The waits that are looked at for each row, and for a deadlock.
      MOST_WAITS = 2000
      LONGEST_WAITS = 200

      def initialize(tables)
        @tables = tables
        @causes = Causes.new(tables)
        @indexes = {}
      end

      # Shares `total_ns` out as these Spans of waiting overlap those of the holders. Some of it may have none.
      def of(kind, waits, total_ns)
        waits = waits.each_slice((waits.size / MOST_WAITS) + 1).map { _1.fetch(0) }
        whole = waits.sum { _1.to - _1.from }
        holders = overlaps(kind, waits).group_by { |(line, _, unit), _| [line, unit] }.values.map do |parts|
          Holder.new(*parts.max_by(&:last)&.first, total_ns * parts.sum(&:last) / whole)
        end
        holders.select { _1.total_ns.positive? }.sort_by { [-_1.total_ns, _1.line.to_s] }
      end

      # Each is a list of [thread's name, line], in which every thread waits for the next, and the last for the first.
      def deadlocks
        waits = locks.reject { _1.role == Spans::HELD }
        by_thread = waits.group_by(&:thread).transform_values { Spans.new(_1) }
        cycles = waits.max_by(LONGEST_WAITS) { _1.to - _1.from }.filter_map { cycle_from(_1, by_thread) }
        cycles.map { |cycle| cycle.map { [_1.thread.last, @causes.lines.of(_1.stack)] } }.uniq { _1.map(&:first).sort }
      end

      private

      def timeline = @timeline ||= Spans.read(@tables, @tables.timeline)
      def locks = @locks ||= Spans.read(@tables, @tables.locks)

      # Several threads have a pool's connections at once, and share the wait.
      def overlaps(kind, waits)
        sums = Hash.new(0)
        waits.each do |wait|
          found = during(kind, wait, wait.from, wait.to)
          share = (wait.to - wait.from).fdiv([found.sum(&:last), wait.to - wait.from, 1].max)
          found.each { |span, time| sums[[span.stack, span.context]] += (time * share).round }
        end
        sums.each_with_object(Hash.new(0)) { |((stack, context), time), all| all[describe(stack, context)] += time }
      end

      def describe(stack, context)
        labels = @tables.contexts[context].labels
        [@causes.lines.of(stack), @causes.with_sql(stack, context), labels.values_at(*Model::Latencies::UNITS).compact.last]
      end

      # Thread 0 is a row that many threads share.
      def during(kind, wait, from, to)
        spans = index(kind)[[wait.thread.first, wait.lock]] or return []
        spans.during(from, to).reject { |span, _| span.thread == wait.thread && wait.thread[1].positive? }
      end

      def index(kind)
        @indexes[kind] ||= candidates(kind).group_by { [_1.thread.first, kind == "join" ? _1.thread[1] : _1.lock] }
                                           .transform_values { Spans.new(_1) }
      end

      def candidates(kind)
        case kind
        when "lock" then locks.select { _1.role == Spans::HELD }
        when "gvl" then timeline.reject { %w[blocked gvl_wait].include?(@tables.contexts[_1.context].state) }
        when "pool" then timeline.select { @causes.connection?(_1.stack) }
        else timeline
        end
      end

      def cycle_from(first, by_thread)
        moment = (first.from + first.to) / 2
        cycle = [first]
        while (wait = next_wait(cycle.fetch(-1), moment, by_thread))
          return cycle if wait.thread == first.thread
          return if cycle.any? { _1.thread == wait.thread }

          cycle << wait
        end
        nil
      end

      # That of the thread which holds this one up.
      def next_wait(wait, moment, by_thread)
        held, = during(wait.role == Spans::JOINED ? "join" : "lock", wait, moment, moment + 1).first
        return unless held && held.thread[1].positive?

        found, = by_thread[held.thread]&.during(moment, moment + 1)&.first
        found
      end
    end
  end
end
