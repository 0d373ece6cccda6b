# frozen_string_literal: true

require "shellwords"
require_relative "child"
require_relative "spool"

module Rbsight
  class CLI
    # A command that `compare` records again and again, out of sight.
    class Trial < Child
      # The command did not succeed. `output` is the end of what it wrote.
      class Failed < Error
        attr_reader :output

        def initialize(message, output)
          super(message)
          @output = output
        end
      end

      SHOWN_BYTES = 20_000
      GRACE_S = 2
      # A RUBYOPT among the assignments that start a line, which would replace ours.
      OWN_RUBYOPT = /(?:\A|[;&|(])\s*(?:(?:env|export)\s+|\w+=(?:'[^']*'|"[^"]*"|[^\s'"])*\s+)*RUBYOPT=/n

      # One word is a line for the shell; several are a program and its arguments.
      def initialize(words, name:, folder: Dir.pwd, env: {})
        super(words)
        @line = words.first if words.one?
        @name = name
        @folder = folder
        @env = env
      end

      # Returns the tables of a run, which records as the variables in `env` say.
      def record(env)
        Dir.mktmpdir("rbsight") do |scratch|
          log = File.join(scratch, "output")
          Spool.open(File.join(scratch, "late.rbsight")) do |spool|
            status = execute(env.merge(spool.env), log)
            refuse("failed: #{status.to_s.sub(/\Apid \d+ /, "")}", log) unless status.success?
            profile = spool.collect(self) { refuse("left a damaged profile: #{_1}", log) }
            profile&.tables || refuse("ran no Ruby that could be recorded", log)
          end
        end
      end

      private

      def refuse(fault, log)
        raise Failed.new("#{@name} #{fault}", File.binread(log, nil, [File.size(log) - SHOWN_BYTES, 0].max))
      end

      # In a group of its own, the command does not see Ctrl-C, which could make half a run look like a whole one.
      def execute(env, log)
        preload = with_env(@env) { preload_env }
        group = Native.job_control? ? :pgroup : :new_pgroup
        options = { chdir: @folder, in: File::NULL, %i[out err] => [log, "w"], group => true }
        @pid = spawn(@env.merge(env, preload), *arguments(preload.fetch("RUBYOPT").split.last), options)
        waiter = Process.detach(pid)
        waiter.value
      rescue SystemCallError => e
        raise Failed.new("cannot run #{@name}: #{e.class.new.message.downcase}", "")
      ensure
        stop(waiter) if waiter&.alive?
      end

      def arguments(preload)
        line = @line&.b&.strip or return [[@command.first, @command.first], *@command.drop(1)]
        line = "#{RbConfig.ruby.b.shellescape} #{line}" if line.match?(/\A[^\s=]+\.rb(?:\s|\z)/)
        [line.gsub(OWN_RUBYOPT) { "#{_1}#{"#{preload} ".shellescape}" }]
      end

      def with_env(changes)
        usual = changes.to_h { |name, _| [name, ENV.fetch(name, nil)] }
        ENV.update(changes)
        yield
      ensure
        ENV.update(usual)
      end

      def stop(waiter)
        return Process.kill("KILL", pid) unless Native.job_control?

        Process.kill("TERM", -pid)
        waiter.join(GRACE_S)
        Process.kill("KILL", -pid)
      rescue Errno::ESRCH, Errno::EPERM
        nil
      end
    end
  end
end
