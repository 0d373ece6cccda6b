# frozen_string_literal: true

require_relative "../attach/dump"
require_relative "../attach/dump_text"
require_relative "../attach/process_tree"
require_relative "../attach/ruby_process"
require_relative "command"
require_relative "pid_operand"

module Rbsight
  class CLI
    # rbsight dump
    class DumpCommand < Command
      include PidOperand

      BANNER = <<~TEXT
        Usage: rbsight dump [options] PID

        Prints every thread of a running Ruby process and of its workers: what it is
        doing or waiting for, and its stack. The process needs nothing loaded, and is
        not stopped.

            rbsight dump 4242
            sudo rbsight dump $(cat tmp/puma.pid)
            rbsight dump 4242 -f json
      TEXT
      FORMATS = %w[text json].freeze
      ATTEMPTS = 5

      private

      def define_flags(parser)
        flag(parser, :format, "-f", "--format FORMAT", "text (default) or json")
      end

      def call(operands)
        pid = pid_of(operands, "dump")
        format = Recording::Suggestion.pick("format", flags.fetch(:format, "text"), FORMATS)
        faults, processes = Attach::ProcessTree.new(pid).members.map { dump(_1) }.partition { _1.is_a?(Error) }
        check(faults, processes, pid)
        format == "json" ? write_json(processes) : write_text(processes)
        0
      end

      def dump(pid)
        Attach::Dump.new(Attach::RubyProcess.open(pid, attempts: ATTEMPTS)).take ||
          Attach::RubyProcess::Absent.new("process #{pid} has ended")
      rescue Error => e
        e
      end

      def check(faults, processes, pid)
        serious = faults.grep_v(Attach::RubyProcess::Absent)
        raise serious.first || faults.first || Error.new("process #{pid} has ended") if processes.empty?

        serious.each { err.puts("rbsight: #{Report::Terminal.safe(_1.message)}") }
      end

      def write_json(processes)
        require "json"
        Report::Output.text(out, "#{JSON.pretty_generate("processes" => processes)}\n")
      end

      def write_text(processes)
        terminal = Report::Terminal.new(out)
        processes.each_with_index do |process, index|
          2.times { terminal.line } if index.positive?
          Attach::DumpText.new(process, terminal).write
        end
      end
    end
  end
end
