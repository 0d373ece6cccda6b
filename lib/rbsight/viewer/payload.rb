# frozen_string_literal: true

require_relative "dispatch_rows"
require_relative "origin"
require_relative "packed_columns"
require_relative "source_files"
require_relative "summary"

module Rbsight
  module Viewer
    # A profile as the page reads it: `rows` for JSON, and the big tables as `columns`. js/types.d.ts has the shapes.
    class Payload
      attr_reader :summary, :columns

      def initialize(view)
        @view = view
        @summary = Summary.new(view)
        @columns = PackedColumns.new(view.tables)
        @files = SourceFiles.new
      end

      def rows
        rows = { **recording, **settings, processes:, threads:, contexts:, functions:, events:, columns: columns.sizes,
                              dispatch: (DispatchRows.new(view, files).to_h if tables.mode == :sites) }
        add_sources
        rows.merge(files: files.to_a)
      end

      private

      attr_reader :view, :files

      def tables = view.tables

      def recording
        { mode: tables.mode, measure: tables.measure, amount: tables.amount, amounts: tables.amounts,
          command: tables.meta["command"] || tables.processes.first&.command || "", durationNs: tables.duration_ns,
          grainNs: tables.detail("timeline_grain_ns").max || 0, notes: summary.notes, warnings: summary.warnings }
      end

      def settings
        { concurrent: view.leads_with_running?, sort: view.sort(:self), limit: view.limit(nil),
          minPercent: view.min_percent || 0 }
      end

      # Times count from the start of the earliest.
      def processes
        origin = tables.processes.map(&:started_at_ns).min || 0
        tables.processes.map do |process|
          { **process.to_h.slice(:pid, :main, :command, :ruby, :jit), startNs: process.started_at_ns - origin,
                                                                      durationNs: process.duration_ns }
        end
      end

      def threads
        idle = view.filter.narrows? ? [] : view.activity.idle_thread_ids
        tables.threads.each_with_index.map do |thread, id|
          { process: thread.process, name: thread.name, count: thread.thread_count, idle: idle.include?(id) }
        end
      end

      def contexts
        tables.contexts.map do |context|
          { thread: context.thread, labels: context.labels.to_a, state: context.state, tier: context.tier,
            className: context.class_name }
        end
      end

      # By field, which is a third of the size of a list of rows.
      def functions
        all = tables.functions
        { name: all.map(&:name), origin: all.map { Origin.of(_1) }, file: all.map { files.id(_1.file) },
          line: all.map { _1.line || 0 }, library: all.map { _1.library || "" } }
      end

      def events
        tables.events.map do |event|
          { **event.to_h.slice(:context, :kind, :name, :times, :spans), file: files.id(event.file),
                                                                        line: event.line || 0, durationNs: event.duration_ns }
        end
      end

      # Code that the filters left out stays out of a page that may be passed on.
      def add_sources
        shown = view.function_costs.presence
        with_sites = (tables.sites + tables.shapes).to_h { [_1.function, true] }
        tables.sources.each do |excerpt|
          file = tables.functions[excerpt.function].file
          files.add_text(file, excerpt) if file && (shown[excerpt.function].positive? || with_sites[excerpt.function])
        end
      end
    end
  end
end
