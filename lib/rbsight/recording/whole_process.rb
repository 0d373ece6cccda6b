# frozen_string_literal: true

require_relative "old_profile"

module Rbsight
  module Recording
    # Starts a recording that the extension saves when the process ends.
    module WholeProcess
      class << self
        def start(options = Options.from_env(ENV).to_native)
          output = OutputPath.absolute(ENV.fetch("RBSIGHT_OUTPUT", "").then { _1.empty? ? "profile.rbsight" : _1 })
          Native.start(options.merge(ENV.key?("RBSIGHT_SPOOL") ? collected : on_its_own(output), { output: output }))
          return if %w[0 false].include?(ENV.fetch("RBSIGHT_INTEGRATIONS", nil))

          Integrations.enable(:servers, :web, :tests)
        end

        private

        # `rbsight record` knows which process it started, and marks it as the main one afterwards.
        def collected
          { spool: ENV.fetch("RBSIGHT_SPOOL"), collector_pid: Integer(ENV.fetch("RBSIGHT_COLLECTOR")), main_pid: 0 }
        end

        # Children that inherit the environment must not overwrite the first process's file.
        def on_its_own(output)
          OutputPath.check(output)
          main_pid, main_output = ENV.fetch("RBSIGHT_MAIN", "").b.split(":", 2)
          if main_output != output.b
            OldProfile.keep(output)
            ENV["RBSIGHT_MAIN"] = "#{main_pid = Process.pid}:#{output}"
          elsif main_pid.to_i == Process.pid && File.file?(output)
            # This process saved that file as it called exec.
            File.rename(output, "#{output.delete_suffix(".rbsight")}.#{Process.pid}.rbsight")
          end
          { main_pid: main_pid.to_i }
        end
      end
    end
  end
end
