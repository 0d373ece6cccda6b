# frozen_string_literal: true

module Rbsight
  # How the threads of a sampled profile divide their time between running and waiting.
  class Activity
    WAITING = %w[gvl_wait blocked].freeze

    def initialize(tables)
      @tables = tables
      @all = tables.amount_by(&:thread)
      @running = tables.amount_by { _1.thread unless WAITING.include?(_1.state) }.except(nil)
      @blocked = tables.amount_by { _1.thread if _1.state == "blocked" }
    end

    def by_state = @tables.amount_by(&:state).except(nil)

    # Whether several threads were sampled by the wall clock while real work went on.
    def concurrent? = working? && @all.count { |_, sum| sum.positive? } > 1

    # Threads that were blocked for 99% of their time. When all of them were, the waiting is what is to be seen.
    def idle_thread_ids
      return [] unless working?

      @tables.threads.each_index.select { @all[_1].positive? && @blocked[_1] * 100 >= @all[_1] * 99 }
    end

    private

    def working?
      @tables.mode == :sample && @tables.measure == :wall && @running.values.sum * 20 > @tables.duration_ns &&
        @all.any? { |thread, sum| @blocked[thread] * 100 < sum * 99 }
    end
  end
  private_constant :Activity
end
