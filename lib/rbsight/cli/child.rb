# frozen_string_literal: true

require "rbconfig"
require_relative "command_line"

module Rbsight
  class CLI
    # The command that `record` runs. It gets our signals, and we end as it ended.
    class Child
      FORWARDED = %w[HUP INT QUIT TERM USR1 USR2 ALRM].freeze
      FROM_KEYBOARD = %w[INT QUIT].freeze
      AUTO = File.expand_path("../auto.rb", __dir__)

      # `failure` says why the command could not be started.
      attr_reader :pid, :failure, :description

      def initialize(command, show_arguments: false)
        @description = show_arguments ? CommandLine.whole(command) : CommandLine.without_arguments(command)
        @command = command.first.end_with?(".rb") ? [RbConfig.ruby, *command] : command
        @unsent = []
      end

      # Yields when the command has ended. Signals that come from then on take effect after the block.
      def run(env, &)
        handlers = Native.job_control? ? forward_signals : outlast_keyboard
        spawn_and_wait(env)
        Native.hold_signals(&) if block_given?
      ensure
        handlers&.each { |signal, handler| trap(signal, handler) }
        @unsent.each { Process.kill(_1, Process.pid) }
      end

      # A signal is how a server is stopped, so that is no failure.
      def failed? = @status&.exitstatus&.between?(1, 127) || false

      def exit_alike
        return @shell_status unless @status

        signal = @status.termsig or return @status.exitstatus
        die_of(signal) if Native.job_control?
        128 + signal
      end

      private

      def spawn_and_wait(env)
        @pid = spawn(env.merge(preload_env), [@command.first, @command.first], *@command.drop(1))
        @unsent.shift(@unsent.size).each { forward(_1) }
        @status = Process.wait2(pid).last
      rescue SystemCallError => e
        @failure = "cannot run #{@command.first}: #{e.class.new.message.downcase}#{advice}"
        @shell_status = e.is_a?(Errno::ENOENT) ? 127 : 126
      end

      def advice = (". If it is a Ruby script, put `ruby` before it." if File.file?(@command.first))

      # RUBYOPT cannot quote a space, so such a path goes through the load path.
      def preload_env
        spaced = AUTO.b.match?(/\s/)
        library = [File.dirname(AUTO, 2), *ENV.fetch("RUBYLIB", nil)].map(&:b).join(File::PATH_SEPARATOR)
        { "RUBYOPT" => [*ENV.fetch("RUBYOPT", nil), spaced ? "-rrbsight/auto" : "-r#{AUTO}"].map(&:b).join(" "),
          "RUBYLIB" => (library if spaced), "RBSIGHT_EXTENSION_ROOT" => Recording::Extension.root }.compact
      end

      # A signal that we were started to ignore, as under nohup, stays ignored for the command too.
      def forward_signals
        handlers = (FORWARDED & Signal.list.keys).to_h { |signal| [signal, trap(signal) { forward(signal) }] }
        handlers.each { |signal, handler| trap(signal, handler) if handler == "IGNORE" }
      end

      # The console sends Ctrl-C to the command too.
      def outlast_keyboard
        handler = trap("INT") { @unsent << "INT" if @status }
        trap("INT", handler) if handler == "IGNORE"
        { "INT" => handler }
      end

      def forward(signal)
        return @unsent << signal if !pid || @status

        Process.kill(signal, pid) unless FROM_KEYBOARD.include?(signal) && Native.in_foreground?
      rescue Errno::ESRCH
        nil
      end

      def die_of(signal)
        Process.setrlimit(:CORE, 0) # the command's core dump is the one that matters
        Native.raise_signal(signal)
      end
    end
  end
end
