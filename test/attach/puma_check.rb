# frozen_string_literal: true

require "net/http"
require "shellwords"
require_relative "../../rakelib/support/gem_set"
require_relative "../support/agent_case"
require_relative "../pyroscope/stand_in"

# The recipe of docs/production.md, under Bundler.
class PumaCheck < AgentCase
  RECIPE = File.read(File.join(Workspace::ROOT, "docs/production.md"), encoding: "UTF-8")[/^## Recipe.*?^## /m]
  CONFIG, = RECIPE.scan(/^```ruby\n(.*?)^```/m).flatten
  WITH_AGENT, CONTINUOUS = RECIPE.scan(/^web: (.*)/).flatten
  ATTACH, REPORT, REPORT_PERIODS = RECIPE.scan(/^bundle exec .*/)
  WORK = "Orders.add_up"
  # With or without a profiler, a worker of Puma 8.0.2 hangs if its server closes this pipe while the trap for SIGTERM
  # is writing to it without the GVL.
  SURE_SHUTDOWN = <<~RUBY
    require "puma/server"
    Puma::Server.prepend(Module.new { def notify_safely(message) = (@notify.write_nonblock(message) rescue nil) })
  RUBY

  def setup
    bundle_env, *bundle = GemSet.named("live").exec_command
    File.chmod(0o755, write("bin/bundle", "#!/bin/sh\nexec #{bundle[...-1].shelljoin} \"$@\"\n"))
    @env = bundle_env.merge("PATH" => [path("bin"), File.dirname(RbConfig.ruby), ENV.fetch("PATH")].join(":"))
    write("config.ru", File.read(File.expand_path("../programs/live/config.ru", __dir__)))
    Dir.mkdir(path("tmp"))
  end

  def teardown = @server&.close
  def shell(line, env = {}) = background("sh", "-c", "exec env #{line}", env: @env.merge(env))

  def output_of(line)
    output, status = shell(line).finish
    assert_equal 0, status, output
    output
  end

  def boot(line, preload, env = {})
    cluster = "bind 'tcp://127.0.0.1:0'\nworkers 2\nthreads 2\npreload_app! #{preload}\n"
    write("config/puma.rb", CONFIG + cluster + SURE_SHUTDOWN)
    @puma = shell(line, env)
    @port = @puma.await(/Listening on/)[/\d+\z/].to_i
    Array.new(2) { booted_worker }
  end

  def booted_worker = @puma.await(/Worker \d \(PID: \d+\) booted/)[/PID: (\d+)/, 1].to_i

  # Sends concurrent requests, none of which may fail, until each of the workers has served 20.
  def load(workers)
    served = []
    eventually("requests in every worker") do
      responses = Array.new(6) { Thread.new { Net::HTTP.get_response("127.0.0.1", "/orders", @port) } }.map(&:value)
      assert_equal ["200"], responses.map(&:code).uniq
      served.concat(responses.map { Integer(_1.body) })
      workers.all? { served.count(_1) >= 20 }
    end
    served.size
  end

  # Puma ends by the signal.
  def shut_down
    @puma.signal(:TERM)
    output, status = @puma.finish
    assert_equal [143, []], [status, sockets], output
    output
  end

  def assert_counted(requests, report) = assert_match(/ #{requests} .*\(no route\)/, output_of(report).delete(","))

  def check_attach(preload:)
    workers = boot(WITH_AGENT, preload)
    client = shell(ATTACH).tap { assert_match(/\ARecording 3 processes/, _1.gets) }
    requests = load(workers)
    Process.kill(:TERM, workers.first)
    replacement = booted_worker
    requests += load([replacement])
    detach(client)

    assert_equal [[*workers, replacement].sort, {}], [pids_in(saved, WORK).sort, saved.losses]
    assert_equal [@puma.pid], tables_of(saved).processes.select(&:main).map(&:pid)
    assert_counted requests, REPORT
    assert_match(/^3 processes: /, output_of("bundle exec rbsight top #{@puma.pid} --count 1 --refresh 200ms"))
    refute_match(/rbsight/, shut_down)
  end

  def pushed_wall_time = @server.stored.map(&:pprof).select { _1.types.include?("wall") }.sum { _1.total("wall") }

  def check_continuous(preload:)
    @server = StandIn.new
    workers = boot(CONTINUOUS.sub("15s", "2s"), preload, "RBSIGHT_PYROSCOPE_URL" => @server.url)
    requests = load(workers)
    eventually("a push while Puma runs") { @server.stored.any? { _1.pprof.names.include?(WORK) } }
    output = shut_down

    files = Dir.glob(path("tmp/profiles/*"))
    all = Rbsight::Profile.merge(files.map { Rbsight::Profile.load(_1) })
    assert_includes output, "pushed #{files.size} profiles to #{@server.url}, dropped 0"
    assert_equal tables_of(all).total("time"), pushed_wall_time
    assert_equal workers.sort, pids_in(all, WORK).sort
    assert_counted requests, REPORT_PERIODS
  end

  def test_attach_with_preloading = check_attach(preload: true)
  def test_attach_without_preloading = check_attach(preload: false)
  def test_continuous_with_preloading = check_continuous(preload: true)
  def test_continuous_without_preloading = check_continuous(preload: false)
end
