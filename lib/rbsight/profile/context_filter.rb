# frozen_string_literal: true

require_relative "../report/terminal"

module Rbsight
  module Model
    # Keeps what ran in some processes or threads, under some labels or in some state, or made some class.
    class ContextFilter
      STATES = { running: %w[running], gvl_wait: %w[gvl_wait], cpu_wait: %w[cpu_wait], blocked: %w[blocked],
                 gc: %w[gc_mark gc_sweep], gc_mark: %w[gc_mark], gc_sweep: %w[gc_sweep] }.freeze

      def initialize(process: nil, thread: nil, label: nil, state: nil, class_name: nil)
        @process = process&.to_s
        @thread = thread && Report::Terminal.utf8(thread.to_s)
        @class_name = class_name && Report::Terminal.utf8(class_name.to_s)
        raise ArgumentError, "label takes a Hash, such as { job: \"Import\" }" if label.is_a?(String)

        @labels = label.to_h { |key, value| [Report::Terminal.utf8(key.to_s), label_value(value)] }
        @states = state && STATES.fetch(Recording::Suggestion.pick("state", state.to_s.tr("-", "_"), STATES.keys))
      end

      def apply(tables)
        tables = keep_process(tables) if @process
        tables = keep_threads(tables) if @thread
        tables = keep_states(tables) if @states
        tables = keep_class(tables) if @class_name
        @labels.reduce(tables) { |kept, (key, value)| keep_label(kept, key, value) }
      end

      # Keeps the threads whose id the block accepts.
      def keep_threads_by_id(tables)
        id = -1
        keep_thread_rows(tables, select(tables.threads) { yield(id += 1) })
      end

      private

      def keep_process(tables)
        process_ids, processes = select(tables.processes) { @process == "main" ? _1.main : _1.pid.to_s == @process }
        refuse("process #{@process}", tables.processes.map { "#{_1.pid}#{" (main)" if _1.main}" }) if processes.empty?
        tables = tables.with(processes: processes).remap("process", Column.from(process_ids))
        keep_thread_rows(tables, follow(tables.threads, :process, process_ids))
      end

      def keep_threads(tables)
        raise Error, "a sites profile is not kept by thread: threads share their caches" if tables.sites?

        kept = select(tables.threads) do |thread|
          [thread.name, (thread.number.to_s if thread.number.positive?),
           ("main" if thread.number == 1)].include?(@thread)
        end
        refuse("thread #{@thread.inspect}", tables.threads.map(&:name)) if kept.last.empty?
        keep_thread_rows(tables, kept)
      end

      def keep_states(tables)
        raise Error, "only a sampled profile knows the states of its threads" unless tables.samples?

        # A call has no state.
        tables = tables.with(measurements: tables.measurements.except("calls"))
        keep_context_rows(tables, select(tables.contexts) { @states.include?(_1.state) })
      end

      def keep_class(tables)
        raise Error, "only a memory profile knows the classes of objects" unless tables.memory?

        kept = select(tables.contexts) { _1.class_name == @class_name }
        refuse("class #{@class_name}", tables.contexts.filter_map(&:class_name)) if kept.last.empty?
        keep_context_rows(tables, kept)
      end

      def keep_label(tables, key, value)
        values = matching(tables.contexts.filter_map { _1.labels[key] }.uniq, value).tally
        kept = select(tables.contexts) { values.key?(_1.labels[key]) }
        refuse("label #{key}=#{value.is_a?(Regexp) ? value.inspect : value}", all_labels(tables)) if kept.last.empty?
        keep_context_rows(tables, kept)
      end

      def label_value(value) = value.is_a?(Regexp) ? value : Report::Terminal.utf8(value.to_s)

      # The value itself. Failing that, it is a part of a value, or else a regular expression. A number is only ever
      # itself, or user=1 would find user 12.
      def matching(values, given)
        return values.grep(given) if given.is_a?(Regexp)
        return values & [given] if values.include?(given) || given.match?(/\A\d*\z/)

        holding = values.select { _1.include?(given) }
        holding.any? ? holding : values.grep(Regexp.new(given))
      rescue RegexpError
        []
      end

      def all_labels(tables) = tables.contexts.flat_map { _1.labels.to_a }.map { _1.join("=") }

      def refuse(wanted, present)
        present = present.uniq
        listed = [*present.first(8), *("#{present.size - 8} more" if present.size > 8)].join(", ")
        raise Error, "the profile has no #{wanted}; it has #{present.empty? ? "none" : listed}"
      end

      # [each row's new id or -1, the rows that are kept]
      def select(rows)
        kept = []
        [rows.map { yield(_1) ? (kept << _1).size - 1 : -1 }, kept]
      end

      # As #select, for the rows whose `field` refers to a row that was kept.
      def follow(rows, field, new_ids)
        [select(rows) { new_ids[_1[field]] >= 0 }.first, RowTable.remap(rows, field) { new_ids[_1] }]
      end

      def keep_thread_rows(tables, (ids, threads))
        keep_context_rows(tables.with(threads: threads), follow(tables.contexts, :thread, ids))
      end

      def keep_context_rows(tables, (ids, contexts))
        tables.with(contexts: contexts).remap("context", Column.from(ids))
      end
    end
  end
end
