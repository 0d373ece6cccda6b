# frozen_string_literal: true

require_relative "../../analysis/collections"
require_relative "tiers"

module Rbsight
  module Report
    module Json
      # The JSON fields that only a sampled profile has.
      class Samples
        def initialize(view)
          @view = view
          @tables = view.tables
        end

        def to_h
          { samples: (tables.total("samples") unless view.filter.estimates?),
            interval_ns: tables.detail("interval_ns").max,
            interval_adapts: tables.interval_adapts?,
            overhead_ns: tables.detail("cost_ns").sum, sampler_cpu_ns: tables.detail("sampler_cpu_ns").sum,
            states: view.activity.by_state.transform_keys { "#{_1}_ns" }, idle_ns: view.idle_times.values.sum,
            gc: collections, lines: lines, **Tiers.new(view).to_h,
            **(view.timeline? ? { timeline: timeline } : {}) }
        end

        private

        attr_reader :view, :tables

        def collections
          gc = Analysis::Collections.new(tables)
          triggers = gc.triggers.map { |function, time| { **function.to_h.slice(:name, :file, :line), total_ns: time } }
          { count: gc.runs, total_ns: gc.total_ns, longest_pause_ns: gc.longest_ns, exact: gc.exact?, triggers: }
        end

        def lines
          costs, places = Analysis::Costs.of_frames(tables) do |id, line|
            function = tables.functions[id]
            [function.file, line] if function.file
          end
          least = view.floor
          rows = costs.present.map { costs.row(_1) }.select { _1.total >= least }
                      .sort_by { [-_1.own, -_1.total, _1.id] }
          view.limited(rows).map do |row|
            file, line = places[row.id]
            { file:, line:, self_ns: row.own, total_ns: row.total }
          end
        end

        def timeline
          { grain_ns: tables.detail("timeline_grain_ns").max, spans: spans.sort_by { _1[:start_ns] },
            gc_pauses: pauses }
        end

        def rows(table, *columns) = table.values_at(*columns, "start_ns", "duration_ns").map(&:to_a).transpose

        # Times count from the start of the earliest process.
        def timed(process, start, duration)
          @origin ||= tables.processes.map(&:started_at_ns).min
          { pid: process.pid, start_ns: process.started_at_ns - @origin + start, duration_ns: duration }
        end

        def spans
          functions = tables.functions_of_stacks
          rows(tables.timeline, "stack", "context").map do |stack, context_id, *times|
            context = tables.contexts[context_id]
            thread = tables.threads[context.thread]
            { **timed(tables.processes[thread.process], *times),
              thread: thread.name, state: context.state, function: tables.functions[functions[stack]].name }
          end
        end

        def pauses
          rows(tables.gc_pauses, "process").map { |process, *times| timed(tables.processes[process], *times) }
        end
      end
    end
  end
end
