# frozen_string_literal: true

require "delegate"

module Rbsight
  class CLI
    # One line on a terminal that says what a slow command is doing. Quick commands and pipes never see it.
    class Progress
      DELAY_S = 0.5
      TICK_S = 0.1
      SPINNER = %w[| / - \\].freeze

      # An output that takes the line away before it is first written to, as both may be the same terminal.
      class Output < SimpleDelegator
        def initialize(io, progress)
          super(io)
          @progress = progress
        end

        def write(*texts) = cleared.write(*texts)
        def puts(*lines) = cleared.puts(*lines)
        def <<(text) = cleared << text

        private

        def cleared = __getobj__.tap { @progress.finish }
      end

      def self.show(io, **options)
        progress = new(io, **options)
        yield progress
      ensure
        progress&.finish
      end

      def initialize(io, delay: DELAY_S)
        @io = io
        @doing = ""
        @drawn = @finished = false
        @lock = Mutex.new
        @wake = ConditionVariable.new
        @thread = Thread.new { animate(delay) } if io.tty? && ENV["TERM"] != "dumb"
      end

      def step(doing) = @doing = Report::Terminal.safe(doing)
      def before(io) = @thread ? Output.new(io, self) : io

      def finish
        return if @finished

        @lock.synchronize do
          @finished = true
          @wake.signal
        end
        @thread&.join
        @io.write("\r\e[K") if @drawn
      end

      private

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

      def animate(delay)
        started = now
        @lock.synchronize do
          @wake.wait(@lock, delay) unless @finished
          until @finished
            draw(now - started)
            @wake.wait(@lock, TICK_S)
          end
        end
      rescue IOError, SystemCallError
        @drawn = false # The terminal went away, which need not stop the report.
      end

      # A line that wrapped could not be drawn over.
      def draw(seconds)
        @width ||= Report::Terminal.new(@io).width || 80
        line = "#{SPINNER[(seconds / TICK_S).floor % SPINNER.size]} #{format("%.1f", seconds)} s  #{@doing}"
        @io.write("\r#{Report::Terminal.fit(line, @width - 1, keep: :start)}\e[K")
        @drawn = true
      end
    end
  end
end
