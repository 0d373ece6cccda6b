# frozen_string_literal: true

module Rbsight
  class CLI
    # For the commands that take a running process.
    module PidOperand
      private

      def pid_of(operands, command)
        pid = Integer(operands.first.to_s, 10, exception: false)
        return pid if operands.one? && pid&.positive?

        raise ArgumentError, "#{command} needs the id of one process, such as: rbsight #{command} 4242"
      end
    end
  end
end
