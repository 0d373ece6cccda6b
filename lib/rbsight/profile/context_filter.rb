# frozen_string_literal: true

module Rbsight
  # Keeps what ran in some processes or threads, or under some labels.
  class ContextFilter
    def initialize(process: nil, thread: nil, label: nil)
      @process = process&.to_s
      @thread = thread&.to_s
      @labels = label.to_h { |key, value| [key.to_s, value.to_s] }
    end

    def apply(tables)
      tables = keep_process(tables) if @process
      tables = keep_threads(tables) if @thread
      @labels.reduce(tables) { |kept, (key, value)| keep_label(kept, key, value) }
    end

    private

    def keep_process(tables)
      process_ids, processes = select(tables.processes) { @process == "main" ? _1.main : _1.pid.to_s == @process }
      refuse("process #{@process}", tables.processes.map { "#{_1.pid}#{" (main)" if _1.main}" }) if processes.empty?
      keep_thread_rows(tables.with(processes: processes), follow(tables.threads, :process, process_ids))
    end

    def keep_threads(tables)
      kept = select(tables.threads) do |thread|
        [thread.name, (thread.number.to_s if thread.number.positive?), ("main" if thread.number == 1)].include?(@thread)
      end
      refuse("thread #{@thread.inspect}", tables.threads.map(&:name)) if kept.last.empty?
      keep_thread_rows(tables, kept)
    end

    def keep_label(tables, key, value)
      kept = select(tables.contexts) { _1.labels[key] == value }
      refuse("label #{key}=#{value}", tables.contexts.flat_map { _1.labels.map { |pair| pair.join("=") } }) if kept.last.empty?
      keep_context_rows(tables, kept)
    end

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
      ids, kept = select(rows) { new_ids[_1[field]] >= 0 }
      [ids, kept.map { |row| row.dup.tap { _1[field] = new_ids[row[field]] }.freeze }]
    end

    def keep_thread_rows(tables, (ids, threads))
      keep_context_rows(tables.with(threads: threads), follow(tables.contexts, :thread, ids))
    end

    def keep_context_rows(tables, (ids, contexts))
      tables.with(contexts: contexts).remap("context", Column.from(ids))
    end
  end
  private_constant :ContextFilter
end
