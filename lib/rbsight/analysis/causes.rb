# frozen_string_literal: true

require_relative "own_lines"
require_relative "wait_places"

module Rbsight
  module Analysis
    # What a thread was doing in a sample: running, collecting garbage, or waiting for one kind of thing.
    class Causes
      WAITS = %w[lock gvl pool queue join io sleep cpu].freeze
      # Where a thread happens to lose the GVL or the CPU says little.
      ANYWHERE = %w[gvl cpu].freeze
      BY_STATE = { "gvl_wait" => "gvl", "cpu_wait" => "cpu", "gc_mark" => "gc", "gc_sweep" => "gc" }.freeze
      BY_CALL = { join: "join", queue: "queue", sleep: "sleep" }.freeze
      LOCKS = /\A(?:Thread::Mutex#(?:lock|synchronize)|Monitor#(?:mon_)?(?:enter|synchronize))\z/
      # Active Record's pool and the connection_pool gem: where a thread waits for a connection, and where it has one.
      CHECKOUTS = /\bConnectionPool(?:::Queue#(?:wait_)?poll|::TimedStack#pop)\z/
      LEASES = /\bConnectionPool#with(?:_connection)?\z/
      DRIVERS = /\A(?:SQLite3|PG|Mysql2|Trilogy)[:#.]/

      attr_reader :tables, :lines

      def initialize(tables)
        @tables = tables
        @lines = OwnLines.new(tables)
        @under = {}.compare_by_identity
      end

      def of(stack, context_id)
        context = tables.contexts[context_id]
        return BY_STATE.fetch(context.state.to_s, "running") unless context.state == "blocked"
        return "pool" if under?(stack, CHECKOUTS)

        WAITS.include?(context.cause) ? context.cause.to_s : by_method(stack)
      end

      # The same, but the work of a database's driver and the wait for its answer are "sql".
      def with_sql(stack, context)
        cause = of(stack, context)
        %w[running io sleep].include?(cause) && under?(stack, DRIVERS) ? "sql" : cause
      end

      def connection?(stack) = under?(stack, LEASES) && !under?(stack, CHECKOUTS)

      # The same profile with each wait's cause in its context, for when the frames that tell it are about to go.
      def settled
        @contexts = tables.contexts.dup
        @twins = {}
        changed = %i[measurements timeline locks entry_samples].to_h { [_1, with_causes(tables.public_send(_1))] }
        tables.with(contexts: @contexts, **changed)
      end

      private

      def with_causes(rows)
        stacks, contexts = rows.values_at("stack", "context")
        pairs, firsts = stacks.number_pairs(contexts)
        ids = stacks.take(firsts).to_a.zip(contexts.take(firsts).to_a).map { |stack, context| twin(stack, context) }
        rows.merge("context" => Column.from(ids).take(pairs))
      end

      def twin(stack, id)
        context = tables.contexts[id]
        return id unless context.state == "blocked"

        cause = of(stack, id)
        @twins[[id, cause]] ||= (@contexts << context.dup.tap { _1.cause = cause }.freeze).size - 1
      end

      def under?(stack, pattern)
        (@under[pattern] ||= tables.innermost_frames { pattern.match?(_1.name) })[stack] >= 0
      end

      # Where the VM names no cause, the core method that waits does.
      def by_method(stack)
        frame = (@methods ||= tables.method_frames)[stack]
        return "lock" if frame >= 0 && LOCKS.match?(tables.functions[tables.frames.fetch("function")[frame]].name)

        BY_CALL.fetch(WaitPlaces::ALL.fetch((@places ||= WaitPlaces.new(tables).ids)[stack]).call, "io")
      end
    end
  end
end
