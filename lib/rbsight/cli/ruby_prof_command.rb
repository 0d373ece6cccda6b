# frozen_string_literal: true

require "rbconfig"
require_relative "command"

module Rbsight
  class CLI
    # Takes the flags of the ruby-prof command, and becomes a fresh Ruby that runs the script under them.
    class RubyProfCommand < Command
      BANNER = <<~TEXT
        Usage: rbsight ruby-prof [options] SCRIPT.rb [--] [ARGUMENTS...]

        Traces a script and prints a report, with the flags of the ruby-prof command.

            rbsight ruby-prof script.rb
            rbsight ruby-prof -p graph_html -f graph.html script.rb
            rbsight ruby-prof --mode allocations --min_percent 1 script.rb
      TEXT
      MAIN = File.expand_path("../ruby_prof/main.rb", __dir__)
      TO_FOLDERS = %w[call_tree multi].freeze
      PRINTERS = (%w[flat graph graph_html call_stack call_info flame_graph dot] + TO_FOLDERS).freeze
      MODES = { "wall" => "WALL_TIME", "process" => "PROCESS_TIME", "allocations" => "ALLOCATIONS" }.freeze
      ORDERS = { "total" => "total_time", "self" => "self_time", "wait" => "wait_time",
                 "child" => "children_time" }.freeze

      private

      def steps = @steps ||= []
      def pick(what, given, table) = table.fetch(complete(what, given, table.keys))

      # That command takes the start of a word too.
      def complete(what, given, known)
        shortest, *others = known.select { _1.start_with?(given) }.sort_by(&:size)
        shortest && others.all? { _1.start_with?(shortest) } ? shortest : Recording::Suggestion.pick(what, given, known)
      end

      def define_flags(parser)
        define_report_flags(parser)
        parser.on("--mode MODE", MODES.keys.join(", ")) { flags[:mode] = pick("mode", _1, MODES) }
        parser.on("--exclude METHODS", Array, "leave out these: Integer#times,File.read") { exclude(_1) }
        flag(parser, :exclude_common, "--exclude-common", "leave out iterators and the like")
        flag(parser, :track_allocations, "--track_allocations", "count objects by line and class, for graph_html")
        parser.on("--allow_exceptions", "accepted; a script's exceptions always end it as usual")
        parser.on("-R", "--require-noprof LIB", "require this before profiling") { steps << "require=#{_1}" }
        parser.on("-E", "--eval-noprof CODE", "run this before profiling") { steps << "eval=#{_1}" }
        parser.on("-v", "--version", "show the version") { throw :exit, out.puts("rbsight #{VERSION}") || 0 }
      end

      def define_report_flags(parser)
        parser.on("-p", "--printer NAME", PRINTERS.first(5).join(", "), PRINTERS.drop(5).join(", ")) do |name|
          flags[:printer] = complete("printer", name.delete_suffix("_with_line_numbers"), PRINTERS)
        end
        flag(parser, :file, "-f", "--file PATH", "write here, not to stdout; a folder for #{TO_FOLDERS.join(" and ")}")
        flag(parser, :min_percent, "-m", "--min_percent N", Float, "leave out methods under N percent")
        parser.on("-s", "--sort KEY", ORDERS.keys.join(", ")) { flags[:sort] = pick("sort key", _1, ORDERS) }
      end

      def exclude(methods)
        methods.map { _1.to_s.strip }.each do |name|
          raise ArgumentError, "--exclude takes Foo#bar or Foo.bar, not #{name.inspect}" unless name.match?(/.[#.]./)

          steps << "exclude=#{name.delete_prefix("::")}"
        end
      end

      def call(operands)
        script, *arguments = operands
        raise ArgumentError, "ruby-prof needs a script to run" unless script
        raise Error, "cannot run #{script}: there is no such file" unless File.file?(script)
        raise ArgumentError, "min_percent must be from 0 to 100" unless flags.fetch(:min_percent, 0).between?(0, 100)

        flags[:file] &&= checked_output(Recording::OutputPath.absolute(flags[:file]))
        exec({ "RBSIGHT_EXTENSION_ROOT" => Recording::Extension.root }, RbConfig.ruby, MAIN,
             *flags.map { |key, value| "#{key}=#{value}" }, *steps, "--", Recording::OutputPath.absolute(script),
             *arguments)
      end

      def checked_output(path)
        Recording::OutputPath.check(TO_FOLDERS.include?(flags[:printer]) ? File.join(path, "profile") : path)
        path
      end
    end
  end
end
