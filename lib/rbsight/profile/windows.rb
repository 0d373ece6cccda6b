# frozen_string_literal: true

module Rbsight
  module Model
    # Cuts what has a place in time down to some stretches of each thread's.
    class Windows
      # What happens in it counts `weight` times. `shift` is taken off the times that remain.
      Window = Struct.new(:from, :to, :weight, :shift)

      # `by_thread` has a list of Windows, in order, for each thread's id.
      def initialize(tables, by_thread)
        @tables = tables
        @by_context = tables.contexts.map { by_thread.fetch(_1.thread, []) }
      end

      def cut = { timeline: clip(@tables.timeline), locks: clip(@tables.locks), events: }

      def at(context, moment) = after(context, moment)&.then { _1 if _1.from <= moment }

      # The counts of entries, from the two tables of their durations.
      def entries(singles, others)
        rows = ColumnTable.rows(singles, "context", "keys").reject { _1.first.negative? }.map { [*_1, 1] }
        counts = Hash.new(0)
        (rows + ColumnTable.rows(others, "context", "keys", "times")).each do |context, keys, times|
          @tables.contexts[context].labels.keys.last(keys).each { counts[[context, _1]] += times }
        end
        counts.map { |(context, key), times| EntryRow.new(context, key, times).freeze }
      end

      private

      def after(context, moment) = @by_context[context].bsearch { _1.to > moment }

      def clip(table)
        fields = %w[context start_ns duration_ns] | table.keys
        rows = ColumnTable.rows(table, *fields).flat_map do |context, start, duration, *rest|
          overlaps(context, start, start + duration).map { [context, *_1, *rest] }
        end
        ColumnTable.from(fields, rows)
      end

      def overlaps(context, start, finish)
        found = []
        while (window = after(context, start)) && [window.from, start].max < finish
          start = [window.from, start].max
          found << [start - window.shift, [window.to, finish].min - start]
          start = window.to
        end
        found
      end

      # An event counts where it starts.
      def events
        @tables.events.filter_map do |event|
          inside = event.spans.each_slice(2).filter_map do |start, duration|
            at(event.context, start)&.then { [start.to_i - _1.shift, duration.to_i, _1.weight] }
          end
          next if inside.empty?

          EventRow.new(*event.to_h.merge(spans: inside.flat_map { _1.first(2) }, times: inside.sum(&:last),
                                         duration_ns: inside.sum { _1[1] * _1[2] }).values).freeze
        end
      end
    end
  end
end
