# frozen_string_literal: true

require "stringio"
require_relative "command"

module Rbsight
  class CLI
    # rbsight report
    class ReportCommand < Command
      BANNER = <<~TEXT.freeze
        Usage: rbsight report [FILE...] [-f FORMAT] [-o FILE] [filters]

        Shows a profile (default: #{DEFAULT_PROFILE}); several are merged first.

            rbsight report -f tree --focus 'Parser#parse'
            rbsight report --hide-gems --sort total
      TEXT

      private

      def define_flags(parser)
        flag(parser, :format, "-f", "--format FORMAT", Report::FORMATS.keys.join(", "))
        flag(parser, :output, "-o", "--output FILE", "write here; the extension picks the format")
        parser.separator("\nWhat to keep:")
        define_filters(parser)
        parser.separator("\nHow to show it:")
        flag(parser, :by, "--by KEY", "a row for each value of a label, or for each", "thread, process or state")
        flag(parser, :sort, "--sort KEY", Report::View::SORT_KEYS.keys.join(", "))
        flag(parser, :limit, "--limit N", OptionParser::DecimalInteger, "at most N rows; 0 for all")
        flag(parser, :min_percent, "--min-percent P", Float, "leave out what is below P%")
        flag(parser, :raw_times, "--raw-times", "leave the tracer's own cost in the times")
        flag(parser, :target, "--target METHOD", "the call sites that were bound to Foo#bar")
        flag(parser, :uncalled, "--uncalled", "the project's call sites that never ran")
        flag(parser, :idle, "--idle", "keep idle threads in text reports")
        flag(parser, :timeline, "--timeline", "add the timeline to JSON")
      end

      def define_filters(parser)
        flag(parser, :process, "--process main|PID", String, "one process; main is the one that was started")
        flag(parser, :thread, "--thread NAME|NUMBER", "these threads; main is each process's first")
        flag(parser, :state, "--state STATE", "running, gvl_wait, blocked, gc, gc_mark, gc_sweep")
        parser.on("--label KEY=VALUE", "what ran under this label; may be repeated") { add_label(_1) }
        flag(parser, :focus, "--focus REGEXP", "only stacks through a matching method")
        flag(parser, :ignore, "--ignore REGEXP", "no stacks through a matching method")
        flag(parser, :hide_gems, "--hide-gems", "count library code toward its caller")
      end

      def add_label(pair)
        key, value = pair.split("=", 2)
        raise ArgumentError, "--label takes KEY=VALUE, not #{pair.inspect}" unless value

        (flags[:label] ||= {})[key] = value
      end

      def call(paths)
        paths = [DEFAULT_PROFILE] if paths.empty?
        output = flags[:output] unless flags[:output] == "-"
        format = flags[:format] ? Report.named(flags[:format]) : Report::EXTENSIONS[File.extname(output.to_s).downcase]
        check_output(output, paths) if output
        written = load_all(paths).report(format, output ? StringIO.new(+"") : out, **flags.except(:format, :output))
        Native.replace_file(output, written.string) if output
        0
      end

      def check_output(output, paths)
        OutputPath.check(output)
        raise Error, "the report would overwrite the profile #{output}" if paths.any? { File.identical?(_1, output) }
      end
    end
  end
end
