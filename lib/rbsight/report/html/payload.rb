# frozen_string_literal: true

require_relative "../../analysis/events"
require_relative "../findings"
require_relative "code_listings"
require_relative "dispatch_rows"
require_relative "entry_rows"
require_relative "excerpts"
require_relative "holder_rows"
require_relative "origin"
require_relative "packed_columns"
require_relative "require_rows"
require_relative "source_files"
require_relative "summary"
require_relative "wait_rows"

module Rbsight
  module Report
    module Html
      # A profile as the page reads it: `rows` for JSON, and the big tables as `columns`. js/types.d.ts has the shapes.
      # What is idle, a read, a wait of which kind or the application's own is decided here; the page only adds up.
      class Payload
        attr_reader :summary, :columns

        def initialize(view)
          @view = view
          @summary = Summary.new(view)
          @columns = PackedColumns.new(view.with_idle)
          @files = SourceFiles.new
        end

        def rows
          rows = { processes:, threads:, contexts:, functions:, events:, entries:, dispatch:, series:,
                   **answers, columns: columns.sizes }
          code = CodeListings.new(view)
          excerpts = Excerpts.new(view)
          excerpts.to_a.each { files.add_text(tables.functions[_1.function].file, _1) }
          { **recording, **settings, **rows }.merge(code: code.to_h, files: files.to_a, sourcesCut: excerpts.cut?)
        end

        private

        attr_reader :view, :files

        def tables = view.with_idle

        def answers = { findings:, holders:, waits:, requires:, rules: }

        # This adds to the columns.
        def dispatch = (DispatchRows.new(view, files).to_h(columns) if tables.sites?)

        def series = EntryRows.new(view, columns).to_a
        def waits = WaitRows.new(view, columns, files).to_a
        def holders = HolderRows.new(view).to_h
        def requires = RequireRows.new(view, files).to_h

        def rules
          { oneIn: Findings::ONE_IN, noticeableNs: Findings::NOTICEABLE_NS, nPlusOne: Analysis::Events::N_PLUS_ONE,
            units: Analysis::Entries::UNITS }
        end

        def findings
          Findings.new(view).to_a(%i[deadlock tail lock gvl slow_require]).map { _1.to_h.slice(:kind, :figure, :text) }
        end

        def recording
          { mode: tables.mode, measure: tables.measure, amount: tables.amount, amounts: tables.amounts,
            units: tables.amounts.to_h { [_1, tables.unit(_1)] }, sampled: tables.samples?,
            command: tables.meta["command"] || tables.processes.first&.command || "", durationNs: tables.duration_ns,
            grainNs: tables.detail("timeline_grain_ns").max || 0, notes: [summary.totals, *summary.notes],
            warnings: summary.warnings }
        end

        def settings
          { sort: view.sort(:self), limit: view.limit(nil), minPercent: view.min_percent || 0 }
        end

        # Times count from the start of the earliest.
        def processes
          origin = tables.processes.map(&:started_at_ns).min || 0
          tables.processes.map do |process|
            { pid: process.pid, main: process.main, command: process.command, ruby: process.ruby, jit: process.jit,
              startNs: process.started_at_ns - origin }
          end
        end

        # A process has rows for each period of a continuous recording, and the same threads run through them all.
        def threads
          thread_rows.map do |(pid, number, name), ids|
            { pid:, number:, name:, count: ids.map { tables.threads[_1].thread_count }.max }
          end
        end

        def thread_rows
          @thread_rows ||= tables.threads.each_index.group_by do |id|
            thread = tables.threads[id]
            [tables.processes[thread.process].pid, thread.number, thread.name]
          end
        end

        def contexts
          thread_ids = thread_rows.values.each_with_index.flat_map { |rows, id| rows.product([id]) }.to_h
          tables.contexts.map do |context|
            { process: tables.threads[context.thread].process, thread: thread_ids.fetch(context.thread),
              idle: Analysis::Activity.idle?(context), labels: context.labels.to_a, state: context.state,
              tier: context.tier, className: context.class_name }
          end
        end

        # By field, which is a third of the size of a list of rows.
        def functions
          all = tables.functions
          { name: all.map(&:name), origin: all.map { Origin.of(_1) }, file: all.map { files.id(_1.file) },
            line: all.map { _1.line || 0 }, library: all.map { _1.library || "" },
            **function_sets }
        end

        def function_sets
          { unnamed: function_ids { Model::Names.needs_file?(_1.name) },
            own: function_ids { Model::SourcePath.own?(_1) },
            wrappers: function_ids { Analysis::Places::REQUIRE.match?(_1.name) } }
        end

        def function_ids = tables.functions.each_index.select { yield tables.functions[_1] }

        def events
          tables.events.map do |event|
            { context: event.context, kind: event.kind, name: event.name, file: files.id(event.file),
              line: event.line || 0, times: event.times, durationNs: event.duration_ns, spans: event.spans,
              read: Analysis::Events.read?(event) }
          end
        end

        def entries = tables.entries.map { { **_1.to_h, noun: Analysis::Entries.noun(_1.key) } }
      end
    end
  end
end
