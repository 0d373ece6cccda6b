# frozen_string_literal: true

require "fileutils"
require "rbconfig"
require "tmpdir"

# A temporary folder, and commands that run in it under a time limit.
class Workspace
  ROOT = File.expand_path("../..", __dir__)
  LIB = File.join(ROOT, "lib")
  RUBY = [RbConfig.ruby].freeze
  # RubyGems takes longer to load than most of these commands take to run.
  BARE_RUBY = [*RUBY, "--disable-gems"].freeze
  RBSIGHT = [*BARE_RUBY, File.join(ROOT, "exe/rbsight")].freeze
  CLEAN_ENV = %w[RUBYOPT COLUMNS NO_COLOR].to_h { [_1, nil] }.freeze
  TIMEOUT_S = 120

  # Commands would inherit signals that are ignored here, as they are under nohup or in a shell's background job.
  %w[HUP INT QUIT].each { trap(_1, "DEFAULT") }

  # As in a shell, `status` is 128 + `signal` where a signal ended the command.
  Result = Struct.new(:out, :err, :status, :signal, :pid)

  def self.open
    workspace = new
    yield workspace
  ensure
    workspace&.remove
  end

  attr_reader :dir

  def initialize
    @dir = File.realpath(Dir.mktmpdir("workspace"))
  end

  def remove = FileUtils.rm_rf(dir)
  def path(name) = File.expand_path(name, dir)
  def files = Dir.children(dir).sort

  def write(name, text)
    FileUtils.mkdir_p(File.dirname(path(name)))
    File.binwrite(path(name), text)
    path(name)
  end

  def rbsight(*arguments, **options) = run(*RBSIGHT, *arguments, **options)
  def ruby(*arguments, **options) = run(*RUBY, "-I", LIB, *arguments, **options)

  # Waits for the command, and for any child of it that keeps its stdout or stderr open.
  def run(*command, env: {}, stdin: "", chdir: dir, timeout: TIMEOUT_S)
    (input, feed), (out, out_end), (err, err_end) = pipes = Array.new(3) { IO.pipe }
    feed.write(stdin)
    pid = spawn(CLEAN_ENV.merge(env), *command, in: input, out: out_end, err: err_end, chdir: chdir, pgroup: true)
    [feed, out_end, err_end].each(&:close)
    readers = [out, err].map { |io| Thread.new { io.read.force_encoding(Encoding::UTF_8) } }
    finish(pid, readers, timeout) or raise "timed out after #{timeout} s: #{command.join(" ")}"
  ensure
    pipes.flatten.each(&:close)
  end

  private

  def finish(pid, readers, timeout)
    waiter = Process.detach(pid)
    unless [waiter, *readers].all? { _1.join(timeout) }
      readers.each(&:kill)
      Process.kill(:KILL, -pid)
      return
    end
    status = waiter.value
    out, err = readers.map(&:value)
    Result.new(out, err.scrub, status.exitstatus || (128 + status.termsig), status.termsig, pid)
  end
end
