# frozen_string_literal: true

require_relative "../report/text/summary"
require_relative "child"
require_relative "command"
require_relative "spool"

module Rbsight
  class CLI
    # rbsight record
    class RecordCommand < Command
      BANNER = <<~TEXT
        Usage: rbsight record [options] [--] COMMAND...
               rbsight record [options] SCRIPT.rb [ARGUMENT...]

        Runs the command, records every Ruby process that it starts, and exits as it did.

            rbsight record -- bundle exec rubocop
            rbsight record --calls script.rb
            rbsight record --mode trace -- bundle exec rspec spec/slow_spec.rb
      TEXT

      private

      def define_flags(parser)
        flag(parser, :mode, "-m", "--mode MODE", "sample (default): where the time goes, cheaply",
             "trace: exact calls and their times", "sites: inline caches, their misses and invalidations",
             "memory: objects and bytes, allocated and retained")
        flag(parser, :output, "-o", "--output FILE", "where to save (default: #{DEFAULT_PROFILE})")
        flag(parser, :measure, "--measure WHAT", "wall (default) or cpu; when tracing also user,",
             "system, cycles, allocations or (JRuby) bytes")
        flag(parser, :max_nodes, "--max-nodes N", "call paths to keep (default: 4 million when",
             "tracing or native, 2 for memory, else 1)")
        flag(parser, :after, "--after TIME", "skip the boot or warm-up, such as 5s")
        flag(parser, :quiet, "-q", "--quiet", "print no summary")
        flag(parser, :arguments, "--arguments", "keep the whole command line, which may hold secrets")
        switch_off(parser, :source, "leave source lines out of the profile")
        switch_off(parser, :integrations, "do not label requests, jobs and tests, nor", "note queries and views")
        define_mode_flags(parser)
      end

      def define_mode_flags(parser)
        parser.separator("\nSampling:")
        flag(parser, :interval, "--interval TIME", "from 100us to 1s (default: fine at first,",
             "and coarser as samples pile up)")
        flag(parser, :calls, "--calls", "also count the calls of each Ruby method,", "exactly and with the JIT on")
        flag(parser, :native, "--native", "add the C frames of Ruby, extensions and", "libraries, and the machine code")
        switch_off(parser, :signals, "sample at safepoints, for C code that cannot", "bear signals; this is biased")
        parser.separator("\nTracing and call sites:")
        switch_off(parser, :c_calls, "Ruby methods only, which is faster")
        parser.separator("\nMemory:")
        flag(parser, :every, "--every N", "count 1 in N objects, at random, and scale")
      end

      def switch_off(parser, key, *help) = parser.on("--no-#{key.name.tr("_", "-")}", *help) { flags[key] = false }

      # The first word that is no flag starts the command, whose own flags follow it.
      def parse(parser, arguments) = parser.order(arguments)

      def call(command)
        raise ArgumentError, "record needs a command, such as: rbsight record -- ruby script.rb" if command.empty?

        options = Recording::Options.new(**flags.except(:output, :quiet, :integrations))
        Recording::OutputPath.check(given_output)
        child = Child.new(command, show_arguments: flags[:arguments])
        record_child(child, options.to_env.merge(flags.key?(:integrations) ? { "RBSIGHT_INTEGRATIONS" => "0" } : {}))
        child.exit_alike
      end

      def given_output = flags.fetch(:output, DEFAULT_PROFILE)

      def record_child(child, env)
        output = Recording::OutputPath.absolute(given_output)
        Spool.open(output) do |spool|
          child.run(env.merge(spool.env)) { keeping_status { collect(spool, child, output) } }
        end
        keeping_status { finish(output) } if @saved
      rescue SignalException
        complain("saved #{given_output}") if @saved
        raise
      end

      # Whatever happens to the profile, the exit status is the command's.
      def keeping_status
        yield
      rescue Error, SystemCallError => e
        complain(e.message) unless e.is_a?(Errno::EPIPE)
      end

      def collect(spool, child, output)
        profile = spool.collect(child) { complain(_1) }
        return complain(child.failure || "no Ruby process saved a profile") unless profile

        begin
          FileUtils.mkdir_p(File.dirname(output)) # the program may have deleted it
          save(profile, output)
        rescue SystemCallError, Error => e
          reason = e.is_a?(Error) ? e.message : e.class.new.message
          raise Error, "cannot save #{Report::Terminal.safe(output)}: #{Report::Terminal.safe(reason)}. " \
                       "The recordings are in #{Report::Terminal.safe(spool.keep)}"
        end
      end

      def save(profile, output)
        replace(output, profile)
        @saved = profile
      end

      # Debug information may take seconds to read, so the profile is on disk before that. A pipe takes only one.
      def finish(output)
        profile = resolve(@saved)
        profile.save(output) if !profile.equal?(@saved) && File.file?(output)
        summarize(profile) unless flags[:quiet]
      end

      def summarize(profile)
        err.puts
        Report::Text::Summary.write(profile.tables, Report::Terminal.safe(given_output), err)
      end

      def complain(message) = err.puts("rbsight: #{Report::Terminal.safe(message)}")
    end
  end
end
