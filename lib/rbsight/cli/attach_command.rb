# frozen_string_literal: true

require_relative "attaching"
require_relative "record_command"

module Rbsight
  class CLI
    # rbsight attach
    class AttachCommand < RecordCommand
      include Attaching

      BANNER = <<~TEXT
        Usage: rbsight attach [options] PID

        Records a running Ruby process and its workers. Sampling needs nothing loaded in
        them; labels, --native and the other modes need the agent: require "rbsight/agent".
        Ctrl-C ends the recording early, and saves it.

            rbsight attach 4242 --duration 10s
            rbsight attach 4242 --mode memory --every 1000
      TEXT
      DEFAULT_SECONDS = 30

      private

      def define_flags(parser)
        flag(parser, :duration, "-d", "--duration TIME", "how long to record (default: #{DEFAULT_SECONDS}s)")
        flag(parser, :allow_jit_off, "--allow-jit-off", "trace even if that turns the JIT off for good")
        agent_flag(parser)
        super
      end

      # What a process wraps was settled when it booted.
      def switch_off(parser, key, *help) = (super unless key == :integrations)
      def parse(parser, arguments) = parser.permute(arguments)

      def call(operands)
        pid = pid_of(operands, "attach")
        seconds = duration || DEFAULT_SECONDS
        Recording::Options.new(**flags.except(:output, :quiet, :duration, :allow_jit_off, :agent))
        Recording::OutputPath.check(given_output)
        Signals.catch(Child::FORWARDED) { save(Profile.from_tables(record(pid, seconds, _1)), given_output) }
        finish(given_output)
        0
      end

      def record(pid, seconds, signals)
        options = flags.except(:output, :quiet, :duration, :agent)
        Attach::Attachment.open(pid, options, alarms: [signals], complain: method(:complain),
                                              agent: agent?) do |attachment|
          announce(attachment, seconds) unless flags[:quiet]
          attachment.wait(seconds)
          attachment.stop or raise Error, "no process sent a profile"
        end
      end

      def announce(attachment, seconds)
        err.puts "Recording #{Report::Units.plural(attachment.pids.size, "process", "processes")} for " \
                 "#{Report::Units.duration(seconds * 1e9)}. Ctrl-C ends it sooner."
      end
    end
  end
end
