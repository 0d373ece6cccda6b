# frozen_string_literal: true

require "fileutils"
require "net/http"
require "timeout"
require_relative "../../rakelib/support/gem_set"
require_relative "../support/workspace"

# A copy of the Rails app in a workspace, whose Gemfile does not list rbsight.
class Shop
  BUNDLE, *BUNDLE_EXEC = GemSet.named("web").exec_command
  ENVIRONMENT = { "RAILS_ENV" => "production", "RUBYLIB" => Workspace::LIB, **BUNDLE }.freeze

  def initialize(workspace)
    @workspace = workspace
    FileUtils.cp_r(File.join(__dir__, "app/."), workspace.dir)
    FileUtils.cp(File.expand_path("../programs/sample/spin.rb", __dir__), workspace.dir)
    seeded = workspace.run(*BUNDLE_EXEC, "ruby", "db/seeds.rb", env: ENVIRONMENT)
    raise seeded.err unless seeded.status.zero?
  end

  attr_reader :pid

  # Never nil, which Net::HTTP would take for port 80.
  def port = @port || raise("Puma is not running")

  # Runs Puma for the block, after `prefix`, and gives its exit status.
  def serve(*flags, prefix: [], env: {})
    FileUtils.rm_f(@workspace.path("log"))
    command = [*prefix, *BUNDLE_EXEC, "puma", "-b", "tcp://127.0.0.1:0", *flags]
    @pid = spawn({ **Workspace::CLEAN_ENV, **ENVIRONMENT, **env }, *command,
                 chdir: @workspace.dir, %i[out err] => @workspace.path("log"), pgroup: true)
    waiter = Process.detach(pid)
    await { waiter.alive? ? find_port(flags) : raise("Puma failed: #{log}") }
    yield
    Process.kill(:INT, pid)
    waiter.join(Workspace::TIMEOUT_S)&.value
  ensure
    @port = nil
    Process.kill(:KILL, -pid) if waiter&.alive?
  end

  def log = File.read(@workspace.path("log"))
  def await = Timeout.timeout(Workspace::TIMEOUT_S) { sleep 0.02 until yield }
  def get(path, headers = {}) = Net::HTTP.start("127.0.0.1", port, nil, max_retries: 0) { _1.get(path, headers) }

  private

  def find_port(flags)
    text = log
    workers = flags.include?("-w") ? flags[flags.index("-w") + 1].to_i : 0
    return unless text.include?("Use Ctrl-C") && text.scan("booted in").size == workers

    @port = Integer(text[/Listening on .*:(\d+)/, 1])
  end
end
