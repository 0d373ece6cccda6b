# frozen_string_literal: true

module Rbsight
  module Diff
    # How slow the machine was during a recording, judged by the profiler's own work, which is always much the same.
    # It is a logarithm, of which only differences have a meaning; nil where the profile does not tell.
    module Pace
      class << self
        def of(tables)
          slowness = tables.mode == :sample ? of_sampler(tables) : of_tracer(tables)
          Math.log(slowness) if slowness&.positive? && slowness.finite?
        end

        private

        def of_tracer(tables) = tables.total("overhead").fdiv(tables.total("calls"))

        # On a busy machine a tick costs more, and the sampler misses ticks as the program misses its turns.
        def of_sampler(tables)
          interval = tables.detail("interval_ns").max
          return unless interval && tables.metric?("samples")

          due = tables.processes.sum(&:duration_ns).fdiv(interval)
          taken = tables.measure == :wall ? ticks(tables).clamp(due / 4, due) : due
          tables.detail("sampler_cpu_ns").sum / taken * (due / taken)
        end

        def ticks(tables)
          by_thread = tables.amount_by("samples", &:thread)
          by_thread.group_by { |thread, _| tables.threads[thread].process }.sum { |_, sums| sums.map(&:last).max }
        end
      end
    end
  end
end
