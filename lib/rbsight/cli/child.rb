# frozen_string_literal: true

require "rbconfig"

module Rbsight
  class CLI
    # The command that `record` runs. It gets our signals, and we end as it ended.
    class Child
      FORWARDED = %w[HUP INT QUIT TERM USR1 USR2 ALRM].freeze
      FROM_KEYBOARD = %w[INT QUIT].freeze
      AUTO = File.expand_path("../auto.rb", __dir__)

      # `failure` says why the command could not be started.
      attr_reader :pid, :failure

      def initialize(command)
        @words = command
        @command = command.first.end_with?(".rb") ? [RbConfig.ruby, *command] : command
      end

      def description = @words.map { Terminal.safe(_1) }.map { _1.match?(/\s|\A\z/) ? "'#{_1}'" : _1 }.join(" ")

      def run(env)
        handlers = Native.job_control? ? forward_signals : outlast_keyboard
        @pid = spawn(env.merge(preload_env), [@command.first, @command.first], *@command.drop(1))
        @early&.each { forward(_1) }
        @status = Process.wait2(pid).last
      rescue SystemCallError => e
        @failure = "cannot run #{@command.first}: #{e.class.new.message.downcase}#{advice}"
        @shell_status = e.is_a?(Errno::ENOENT) ? 127 : 126
      ensure
        handlers&.each { |signal, handler| trap(signal, handler) }
      end

      def exit_alike
        return @shell_status unless @status

        signal = @status.termsig or return @status.exitstatus
        die_of(signal) if Native.job_control?
        128 + signal
      end

      private

      def advice = (". If it is a Ruby script, put `ruby` before it." if File.file?(@command.first))

      # RUBYOPT cannot quote a space, so such a path goes through the load path.
      def preload_env
        spaced = AUTO.b.match?(/\s/)
        library = [File.dirname(AUTO, 2), *ENV.fetch("RUBYLIB", nil)].map(&:b).join(File::PATH_SEPARATOR)
        { "RUBYOPT" => [*ENV.fetch("RUBYOPT", nil), spaced ? "-rrbsight/auto" : "-r#{AUTO}"].map(&:b).join(" "),
          "RUBYLIB" => (library if spaced), "RBSIGHT_EXTENSION_ROOT" => Extension.root }.compact
      end

      # A signal that we were started to ignore, as under nohup, stays ignored for the command too.
      def forward_signals
        handlers = (FORWARDED & Signal.list.keys).to_h { |signal| [signal, trap(signal) { forward(signal) }] }
        handlers.each { |signal, handler| trap(signal, handler) if handler == "IGNORE" }
      end

      # The console sends Ctrl-C to the command too.
      def outlast_keyboard = { "INT" => trap("INT") { nil } }.each { |name, old| trap(name, old) if old == "IGNORE" }

      def forward(signal)
        return (@early ||= []) << signal unless pid

        Process.kill(signal, pid) unless @status || (FROM_KEYBOARD.include?(signal) && Native.in_foreground?)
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
