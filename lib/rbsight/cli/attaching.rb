# frozen_string_literal: true

require_relative "../recording/duration"
require_relative "../attach/attachment"
require_relative "signals"

module Rbsight
  class CLI
    # What attach and top share.
    module Attaching
      private

      def pid_of(operands, command)
        pid = Integer(operands.first.to_s, 10, exception: false)
        return pid if operands.one? && pid&.positive?

        raise ArgumentError, "#{command} needs the id of one process, such as: rbsight #{command} 4242"
      end

      def duration = flags[:duration]&.then { Recording::Duration.within(:duration, _1, "1ms", "240h") }
    end
  end
end
