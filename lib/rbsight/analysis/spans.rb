# frozen_string_literal: true

module Rbsight
  module Analysis
    # Stretches of threads' time, by the epoch's clock, so that those of a filtered and a whole profile can be compared.
    class Spans
      # `thread` is [pid, number, name].
      Span = Struct.new(:stack, :context, :thread, :from, :to, :lock, :role)
      HELD = 0
      AWAITED = 1
      JOINED = 2

      # From the timeline, or the table of locks.
      def self.read(tables, table)
        owners = tables.contexts.map do |context|
          thread = tables.threads[context.thread]
          process = tables.processes[thread.process]
          [[process.pid, thread.number, thread.name], process.started_at_ns]
        end
        fields = %w[stack context start_ns duration_ns lock role] & table.keys
        Model::ColumnTable.rows(table, *fields).map do |stack, context, start, duration, *lock|
          thread, origin = owners[context]
          Span.new(stack, context, thread, origin + start, origin + start + duration, *lock)
        end
      end

      def initialize(spans)
        @spans = spans.sort_by(&:from)
        reached = 0
        @reached = @spans.map { reached = [reached, _1.to].max }
      end

      # Each span that overlaps this stretch, and by how much.
      def during(from, to)
        found = []
        at = @reached.bsearch_index { _1 > from } || @spans.size
        while (span = @spans[at]) && span.from < to
          found << [span, [span.to, to].min - [span.from, from].max] if span.to > from
          at += 1
        end
        found
      end
    end
  end
end
