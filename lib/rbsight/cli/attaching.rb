# frozen_string_literal: true

require_relative "../recording/duration"
require_relative "../attach/attachment"
require_relative "pid_operand"
require_relative "signals"

module Rbsight
  class CLI
    # What attach and top share.
    module Attaching
      include PidOperand

      private

      def agent_flag(parser)
        parser.on("--no-agent", "read from outside even where there is an agent") { flags[:agent] = false }
      end

      def agent? = flags.fetch(:agent, true)
      def duration = flags[:duration]&.then { Recording::Duration.within(:duration, _1, "1ms", "240h") }
    end
  end
end
