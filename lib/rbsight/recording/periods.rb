# frozen_string_literal: true

return if Rbsight.const_get(:Recording).const_defined?(:Periods, false)

require_relative "schedule"

module Rbsight
  module Recording
    # Starts continuous mode; binding/continuous.c does the rest.
    module Periods
      class << self
        def start
          fault = Support.scheduler_fault
          raise Error, fault if fault

          schedule = Schedule.new(**Schedule.given_in(ENV))
          schedule.make_folder
          @options = schedule.options
          Native.record_periods(schedule.folder, (schedule.period * 1_000_000_000).round, schedule.keep, main_pid, self)
          Integrations.enable(:servers, :web) unless %w[0 false].include?(ENV.fetch("RBSIGHT_INTEGRATIONS", nil))
        end

        # The options of the next period, anew each time since a JIT may have come on.
        def call(_request) = @options.to_native

        private

        def main_pid = [nil, Process.ppid.to_s].include?(ENV.fetch("RBSIGHT_SUPERVISOR", nil)) ? Process.pid : 0
      end
    end

    Periods.start
  end
end
