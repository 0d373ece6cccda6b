# frozen_string_literal: true

module Rbsight
  module Recording
    # The text given to `ruby -e`, which is in no file and which the VM does not keep.
    module InlineScript
      COMMAND_LINE = "/proc/self/cmdline"
      FLAG = /\A-[acdlnpsvwy]*e(.*)/m
      FLAGS_WITH_ARGUMENT = %w[-C -E -I -r --enable --disable --encoding].freeze

      class << self
        def text
          @text ||= from_arguments(File.binread(COMMAND_LINE).split("\0").drop(1)) if $PROGRAM_NAME == "-e"
        rescue SystemCallError
          nil
        end

        private

        def from_arguments(arguments)
          lines = []
          while (argument = arguments.shift)&.match?(/\A-(?!-\z)/)
            attached = argument[FLAG, 1]
            lines << (attached.empty? ? arguments.shift : attached) if attached
            arguments.shift if FLAGS_WITH_ARGUMENT.include?(argument)
          end
          lines.join("\n")
        end
      end
    end
  end
end
