# frozen_string_literal: true

require "io/wait"

# A command that runs beside a test, in a process group of its own. Its stdout and stderr are read as one.
class Background
  PATIENCE_S = 60

  attr_reader :pid

  def initialize(env, *command, chdir:)
    input, @input = IO.pipe
    @output, output = IO.pipe
    @pid = spawn(Workspace::CLEAN_ENV.merge(env), *command, in: input, %i[out err] => output, chdir:, pgroup: true)
    [input, output].each(&:close)
  end

  def tell(line) = @input.puts(line)
  def ask(line) = tell(line) || gets
  def signal(name) = Process.kill(name, pid)

  def gets
    raise "process #{pid} has printed nothing for #{PATIENCE_S} s" unless @output.wait_readable(PATIENCE_S)

    @output.gets(chomp: true)&.force_encoding(Encoding::UTF_8)
  end

  # The next line that matches.
  def await(pattern)
    seen = []
    seen << (gets or raise "no #{pattern.inspect} in #{seen}") until seen.last&.match?(pattern)
    seen.last
  end

  # Closes its stdin, and returns the rest of its output and its status.
  def finish
    @input.close
    lines = Enumerator.produce { gets or raise StopIteration }.to_a
    @status = Process.wait2(pid).last
    [lines.join("\n"), @status.exitstatus || (128 + @status.termsig)]
  end

  def kill
    Process.kill(:KILL, -pid)
  rescue Errno::ESRCH
    nil
  ensure
    @status ||= Process.wait2(pid).last
    [@input, @output].each(&:close)
  end
end
