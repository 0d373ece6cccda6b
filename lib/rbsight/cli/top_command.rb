# frozen_string_literal: true

require_relative "../attach/screen"
require_relative "../attach/top_table"
require_relative "attaching"
require_relative "command"

module Rbsight
  class CLI
    # rbsight top
    class TopCommand < Command
      include Attaching

      BANNER = <<~TEXT
        Usage: rbsight top [options] PID

        Shows the busiest methods of a running Ruby process and its workers, which need
        nothing loaded. Into a pipe or file, prints one table after another.

            rbsight top 4242
            rbsight top 4242 --threads --measure wall
            rbsight top 4242 --count 5 > top.txt
      TEXT
      ROWS = 20
      FOOTER = "q quit   s sort by self   t sort by total   h threads or methods"
      SORT_BY_KEY = { "s" => :self, "t" => :total }.freeze

      private

      attr_reader :table, :screen, :signals

      def define_flags(parser)
        flag(parser, :measure, "--measure WHAT", "cpu (default), or wall, which shows waiting too")
        flag(parser, :interval, "--interval TIME", "between samples (default: 1ms; with the agent,",
             "fine at first and then coarser)")
        flag(parser, :refresh, "--refresh TIME", "between tables (default: 1s)")
        flag(parser, :count, "-n", "--count N", Integer, "end after this many tables")
        flag(parser, :duration, "-d", "--duration TIME", "end after this long")
        flag(parser, :sort, "--sort KEY", "self (default) or total")
        flag(parser, :limit, "--limit N", Integer, "rows (default: what fits, or #{ROWS}; 0 for all)")
        flag(parser, :threads, "--threads", "a row for each thread, not for each method")
        flag(parser, :idle, "--idle", "keep helper threads, joins and waits for work")
        flag(parser, :native, "--native", "add the C frames of Ruby, extensions and libraries")
        parser.on("--no-signals", "sample at safepoints, which is biased") { flags[:signals] = false }
        agent_flag(parser)
      end

      def call(operands)
        pid = pid_of(operands, "top")
        options = flags.slice(:interval, :native, :signals).merge(measure: flags.fetch(:measure, "cpu"), source: false)
        Recording::Options.new(**options)
        check_flags
        sort = Recording::Suggestion.pick("sort key", flags.fetch(:sort, :self), Attach::TopTable::SORT_KEYS.keys)
        @table = Attach::TopTable.new(pid, options.fetch(:measure).to_sym, sort, idle: flags.key?(:idle))
        table.by_thread = flags.key?(:threads)
        @screen = Attach::Screen.new(out, $stdin) if Attach::Screen.fits?(out)
        Signals.catch(Signals::ENDING + (screen ? %w[WINCH TSTP] : [])) { attach(pid, options, @signals = _1) }
        0
      end

      def check_flags
        @refresh = Recording::Duration.within(:refresh, flags.fetch(:refresh, 1), "100ms", "1h").to_f
        @duration = duration&.to_f || Float::INFINITY
        raise ArgumentError, "count must be at least 1" if flags.fetch(:count, 1) < 1
        raise ArgumentError, "limit must be a whole number, or 0 for no limit" if flags.fetch(:limit, 0).negative?
      end

      def attach(pid, options, signals)
        @complaints = []
        @alarms = [signals]
        Attach::Attachment.open(pid, options, alarms: @alarms, complain: method(:complain),
                                              agent: agent?) do |attachment|
          @alarms.concat(screen.alarms) if screen
          on_screen { watch(attachment) }
          complain("process #{pid} has ended") if attachment.over?
        end
      ensure
        @complaints.each { err.puts(_1) }
      end

      # The last table stays behind, as the screen does not.
      def on_screen
        return yield unless screen

        begin
          screen.enter
          draw
          yield
        ensure
          screen.leave
        end
        print_table
      end

      def watch(attachment)
        finish = (cut_at = now) + @duration
        (1..flags[:count]).each do
          break if quits_before?([now + @refresh, finish].min, attachment)

          interval = now - cut_at
          cut_at += interval
          parts = attachment.cut
          break if attachment.over? && parts.empty?

          table.update(parts, (interval * 1e9).round, late: attachment.late)
          screen ? draw : print_table
          break if now >= finish
        end
      end

      def quits_before?(deadline, attachment)
        while attachment.wait(deadline - now) == :alarm
          names = signals.take
          keys = screen&.keys || ""
          return true if names.intersect?(Signals::ENDING) || keys.match?(/[qQ\x04]/)

          suspend if names.include?("TSTP")
          keys.each_char { press(_1) }
          draw
        end
        false
      end

      def press(key)
        table.sort = SORT_BY_KEY.fetch(key, table.sort)
        table.by_thread = !table.by_thread if key.casecmp?("h")
      end

      def suspend
        screen.leave
        Process.kill(:STOP, Process.pid)
        screen.enter
      end

      def draw
        footer = "#{FOOTER}   #{@complaints.last}"
        screen.draw(footer) { |terminal, height| table.write(terminal, limit(height)) }
      end

      def print_table
        table.write(Report::Terminal.new(out), limit(ROWS))
        out.puts
        out.flush
      end

      def complain(message)
        line = "rbsight: #{Report::Terminal.safe(message)}"
        screen ? @complaints << line : err.puts(line)
      end

      def limit(default) = flags.fetch(:limit, default).nonzero?
      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    end
  end
end
