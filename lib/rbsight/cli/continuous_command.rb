# frozen_string_literal: true

require "io/wait"
require_relative "../recording/schedule"
require_relative "child"
require_relative "command"
require_relative "pushing"

module Rbsight
  class CLI
    # rbsight continuous
    class ContinuousCommand < Command
      include Pushing

      BANNER = <<~TEXT
        Usage: rbsight continuous [options] [--] COMMAND...

        Runs the command, and exits as it did. Every Ruby process that it starts saves a
        profile for each period, which this process can send to Grafana Pyroscope.

            rbsight continuous --folder tmp/profiles -- bundle exec puma
            rbsight continuous --pyroscope http://localhost:4040 --name shop -- bin/server
      TEXT
      PUSH_FLAGS = %i[pyroscope name labels tenant timeout].freeze
      # Process managers allow some 10 to 30 seconds between SIGTERM and SIGKILL.
      LAST_ROUND_S = 5

      def initialize(...)
        super
        @env = { "RBSIGHT_SUPERVISOR" => Process.pid.to_s }
      end

      private

      def define_flags(parser)
        defaults = Recording::Schedule::DEFAULTS
        flag(parser, :folder, "--folder FOLDER", "where to save (default: #{defaults[:folder]})")
        flag(parser, :period, "--period TIME", "of each profile (default: #{defaults[:period]})")
        flag(parser, :keep, "--keep N", "profiles to keep in the folder (default: #{defaults[:keep]})")
        define_recording_flags(parser)
        define_push_flags(parser)
      end

      def define_recording_flags(parser)
        parser.separator("\nRecording:")
        flag(parser, :mode, "-m", "--mode MODE", "sample (default) or memory")
        flag(parser, :measure, "--measure WHAT", "wall (default) or cpu")
        flag(parser, :interval, "--interval TIME", "between samples (default: 10ms)")
        flag(parser, :every, "--every N", "memory: count 1 in N objects (default: 1000)")
        flag(parser, :native, "--native", "add the C frames of Ruby, extensions and libraries")
        flag(parser, :source, "--source", "put source lines into the profiles")
        flag(parser, :arguments, "--arguments", "keep each process's title and arguments")
        parser.on("--no-signals", "sample at safepoints, which is biased") { flags[:signals] = false }
        parser.on("--no-integrations", "do not label requests and jobs") { @env["RBSIGHT_INTEGRATIONS"] = "0" }
      end

      def parse(parser, arguments) = parser.order(arguments)

      def call(command)
        raise ArgumentError, "continuous needs a command, such as: rbsight continuous -- puma" if command.empty?

        schedule = Recording::Schedule.new(**Recording::Schedule.given_in(ENV), **flags.except(*PUSH_FLAGS))
        sender = sender_for(schedule.folder) if url
        complain("nothing is pushed without --pyroscope URL") if !url && flags.keys.intersect?(PUSH_FLAGS)
        schedule.make_folder
        child = Child.new(command)
        while_sending(sender) { child.run(schedule.to_env.merge(@env)) }
        complain(child.failure) if child.failure
        child.exit_alike
      end

      # Whatever becomes of the sender, the command runs on and the exit status is its own.
      def while_sending(sender)
        return yield unless sender

        running, ended = IO.pipe
        thread = Thread.new do
          keep_sending(sender) { running.wait_readable(_1) }
        rescue StandardError => e
          complain("pushing has stopped: #{e.class}")
        end
        yield
        ended.close
        thread.join(LAST_ROUND_S) || thread.kill
        complain(sender.summary)
      end
    end
  end
end
