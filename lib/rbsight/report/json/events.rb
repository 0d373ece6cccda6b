# frozen_string_literal: true

require_relative "../../analysis/events"

module Rbsight
  module Report
    module Json
      # The JSON fields of a profile that has queries or views.
      class Events
        def initialize(view)
          @view = view
          @tables = view.tables
        end

        def to_h
          return {} if @view.unfiltered.events.empty?

          { events: @view.limited(Analysis::Events.new(@tables).to_a).map { event(_1) },
            **(@view.timeline? ? { event_spans: spans.sort_by { _1[:start_ns] } } : {}) }
        end

        private

        def event(row)
          { kind: row.kind, name: row.name, file: row.file, line: row.line, count: row.times, total_ns: row.duration_ns,
            repeats: row.repeats&.round(2), n_plus_one: Analysis::Events.n_plus_one?(row) }
        end

        # Times count from the start of the earliest process, as those of the timeline do.
        def spans
          origin = @tables.processes.map(&:started_at_ns).min.to_i
          @tables.events.flat_map do |row|
            thread = @tables.threads[@tables.contexts[row.context].thread]
            process = @tables.processes[thread.process]
            row.spans.each_slice(2).map do |start, duration|
              { pid: process.pid, thread: thread.name, start_ns: process.started_at_ns - origin + start.to_i,
                duration_ns: duration.to_i, **row.to_h.slice(:kind, :name, :file, :line) }
            end
          end
        end
      end
    end
  end
end
