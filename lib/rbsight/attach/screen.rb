# frozen_string_literal: true

require "io/console"

module Rbsight
  module Attach
    # A whole terminal, redrawn in place, and its keys. It stands in for the IO of a Terminal.
    class Screen
      ENTER = "\e[?1049h\e[?25l"
      LEAVE = "\e[?25h\e[?1049l"

      def self.fits?(io) = io.tty? && ENV.fetch("TERM", "dumb") != "dumb"

      def initialize(out, keyboard)
        @out = out
        @keyboard = keyboard if keyboard.tty? && Native.in_foreground?
        @lines = []
      end

      def alarms = [@keyboard].compact
      def tty? = true
      def winsize = @out.winsize
      def write(line) = @lines << line.chomp

      def enter
        @mode = @keyboard&.console_mode
        @keyboard&.raw!(intr: true)
        @entered = show(ENTER)
      end

      def leave
        return unless @entered

        @entered = false
        @keyboard&.console_mode = @mode
        show(LEAVE)
      rescue SystemCallError
        nil # the terminal has gone
      end

      # What has been typed; "q" once the terminal has gone.
      def keys
        @keyboard&.wait_readable(0) ? @keyboard.readpartial(256).b : ""
      rescue EOFError, SystemCallError
        "q"
      end

      # The block writes to a Terminal, and gets its height. What does not fit above the footer is left out.
      def draw(footer)
        terminal = Report::Terminal.new(self, ENV.slice("NO_COLOR"))
        @lines = []
        yield terminal, terminal.height
        lines = Array.new(terminal.height - 1) { @lines[_1] }
        lines << terminal.paint(Report::Terminal.fit(footer, terminal.width - 1, keep: :start), :dim)
        # Without wrapping, so that no line can push the others down.
        show("\e[?7l\e[H#{lines.map { "\e[2K#{_1}" }.join("\r\n")}\e[?7h")
      end

      private

      def show(codes) = @out.write(codes).tap { @out.flush }
    end
  end
end
