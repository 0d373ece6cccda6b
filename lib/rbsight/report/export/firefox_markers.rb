# frozen_string_literal: true

module Rbsight
  module Report
    module Export
      # The intervals that the Firefox Profiler draws over each thread: labels, GC pauses, queries and views.
      class FirefoxMarkers
        Marker = Struct.new(:name, :category, :text, :start_ns, :duration_ns)
        TYPE = "rbsight"
        SCHEMA = { name: TYPE, display: %w[marker-chart marker-table timeline-overview],
                   chartLabel: "{marker.data.text}", tableLabel: "{marker.data.text}",
                   fields: [{ key: "text", label: "Details", format: "string" }] }.freeze
        INTERVAL = 1

        # `sequence` is in the order of time, with a track for each thread; without one there are no markers.
        def initialize(tables, sequence)
          @tables = tables
          @by_thread = Hash.new { |all, thread| all[thread] = [] }
          return unless sequence

          add_labels(sequence)
          add_pauses
          add_events
        end

        # The block gives the number of a string.
        def table(thread)
          markers = @by_thread[thread].sort_by(&:start_ns)
          { length: markers.size, name: markers.map { yield _1.name }, phase: markers.map { INTERVAL },
            startTime: markers.map { _1.start_ns / 1e6 }, endTime: markers.map { (_1.start_ns + _1.duration_ns) / 1e6 },
            category: markers.map { FirefoxTables.category(_1.category) },
            data: markers.map { { type: TYPE, text: _1.text } } }
        end

        private

        attr_reader :tables

        # One marker for as long as a thread's samples have the same value.
        def add_labels(sequence)
          return if tables.contexts.all? { _1.labels.empty? }

          running = {}
          %w[context start length].map { sequence[_1].to_a }.transpose.each do |id, start, length|
            context = tables.contexts[id]
            before = running[context.thread] || {}
            running[context.thread] = context.labels.to_h do |key, value|
              marker = before[key] if before[key]&.text == value
              marker ||= add(context.thread, key, :label, value, start, length)
              [key, marker.tap { _1.duration_ns = start + length - _1.start_ns }]
            end
          end
        end

        # A pause stops the whole process, so it goes on its first thread.
        def add_pauses
          first = tables.processes.map(&:started_at_ns).min || 0
          threads = tables.processes.each_index.map { |id| tables.threads.index { _1.process == id } }
          pauses = tables.gc_pauses.values_at("process", "start_ns", "duration_ns")
          pauses.map(&:to_a).transpose.each do |id, start, time|
            add(threads[id], "GC", :gc, "GC pause", tables.processes[id].started_at_ns - first + start, time)
          end
        end

        def add_events
          starts = Sequence.process_starts(tables)
          tables.events.each do |event|
            event.spans.each_slice(2) do |start, time|
              thread = tables.contexts[event.context].thread
              add(thread, event.kind, :event, event.name, starts[event.context] + start.to_i, time.to_i)
            end
          end
        end

        def add(thread, *fields) = Marker.new(*fields).tap { @by_thread[thread] << _1 }
      end
    end
  end
end
