# frozen_string_literal: true

require_relative "../recording/schedule"
require_relative "command"
require_relative "pushing"

module Rbsight
  class CLI
    # rbsight push
    class PushCommand < Command
      include Pushing

      BANNER = <<~TEXT
        Usage: rbsight push [options] [FOLDER]

        Sends the profiles that continuous mode saves in FOLDER (default: profiles) to
        Grafana Pyroscope as they appear, each of them once.

            rbsight push --pyroscope http://localhost:4040 --name shop --label env=live
            rbsight push --once --pyroscope http://localhost:4040 --name shop tmp/profiles
      TEXT
      ROUNDS_FOR_ONCE = 3

      private

      def define_flags(parser)
        flag(parser, :once, "--once", "send what is there, and end")
        define_push_flags(parser)
      end

      def call(operands)
        sender = sender_for(folder(operands))
        flags[:once] ? once(sender) : keep_sending(sender) { sleep(_1) && false }
        sender.failing? || sender.dropped.positive? ? 1 : 0
      ensure
        sender&.close
        complain(sender.summary) if sender
      end

      def folder(operands)
        raise ArgumentError, "the server's address follows --pyroscope" if operands.any? { _1.b.match?(%r{://|:.*@}) }
        raise ArgumentError, "push takes one folder" if operands.size > 1

        folder = operands.first || Recording::Schedule::DEFAULTS.merge(Recording::Schedule.given_in(ENV)).fetch(:folder)
        raise Error, "there is no folder #{folder}" if flags[:once] && !File.directory?(folder)

        Recording::OutputPath.absolute(folder)
      end

      def once(sender)
        pause = sender.round
        (ROUNDS_FOR_ONCE - 1).times { pause = sleep(pause) && sender.round if sender.failing? }
      end
    end
  end
end
