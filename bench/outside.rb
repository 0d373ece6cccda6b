# frozen_string_literal: true

# Reading a Rails app from outside, beside rbspy. The app has the first core, and the profiler the second.
require "stringio"
require_relative "../lib/rbsight"
require_relative "../test/web/shop"
require_relative "lib/support"

# One process of the app, and the measurements on it.
class OutsideBench
  SECONDS = Integer(ENV.fetch("BENCH_SECONDS", "5"))
  TURNS = 8 * SECONDS
  TURN_S = 0.1
  RBSIGHT = ["taskset", "-c", "1", RbConfig.ruby, "#{Bench::ROOT}/exe/rbsight"].freeze
  RBSPY = ["taskset", "-c", "1", ENV.fetch("RBSPY")].freeze

  def initialize(workspace, jit)
    @workspace = workspace
    env = { **Shop::ENVIRONMENT, "RUBY_YJIT_ENABLE" => ("1" if jit) }
    script = "#{"RubyVM::YJIT.singleton_class.define_method(:enable) { |**| };" unless jit} load ARGV.shift"
    @app = IO.popen([env, "taskset", "-c", "0", *Shop::BUNDLE_EXEC, "ruby", "-e", script,
                     "#{__dir__}/outside/requests.rb", { chdir: workspace.dir }], "r+")
    @app.gets or abort("the app did not start")
  end

  def close = Process.kill(:KILL, @app.pid).then { @app.close }
  def dump_seconds = Array.new(Bench.runs) { timed { run(*RBSIGHT, "dump", pid) } }.min
  def depth = Array.new(Bench.runs) { dumped.dig("processes", 0, "threads", 0, "stack").size }.max

  # Its CPU time and its samples. rbspy reads only the thread that has the GVL, and rbsight all of them.
  def rbsight_cost = [cpu_of(*attach(SECONDS)), profile("outside").tables.detail("rounds").sum]
  def rbspy_cost = [cpu_of(*rbspy(SECONDS)), File.readlines(@workspace.path("rbspy.txt")).sum { _1[/\d+$/].to_i }]

  def attach(seconds) = [*RBSIGHT, "attach", pid, "-q", "--no-agent", "-d", "#{seconds}s", "-o", "outside.rbsight"]

  # At its default, which pauses the app for each sample. With --nonblocking it gives up on an app this busy.
  def rbspy(seconds)
    [*RBSPY, "record", "-p", pid, "-d", seconds.to_s, "-r", "1000", "--silent", "-o", "collapsed",
     "-f", "rbspy.txt", "--raw-file", "rbspy.gz"]
  end

  # The median, over turns, of the throughput while the profiler runs to that without it. Suspending rbspy could leave
  # the app paused, so each turn starts the profiler anew.
  def throughput(command)
    Array.new(TURNS / 3) { rate_under(command) / rate }.sort[TURNS / 6]
  end

  # The largest differences of a method's self and total share, in points, between two recordings of the same time.
  # Waits for a CPU are left out: they say more of the machine than of either sampler.
  def share_errors
    ask("start")
    run(*attach(SECONDS * 3))
    ask("stop")
    inside, outside = %w[inside outside].map { shares(profile(_1)) }
    [0, 1].map { |part| (inside.keys | outside.keys).map { [(inside[_1][part] - outside[_1][part]).abs, _1] }.max }
  end

  def torn_share = profile("outside").tables.then { _1.detail("torn_reads").sum.fdiv(_1.detail("rounds").sum) }

  private

  def rate_under(command)
    profiler = spawn(*command, chdir: @workspace.dir, %i[out err] => File::NULL)
    sleep 1
    rate
  ensure
    Process.kill(:INT, profiler).then { Process.wait(profiler) }
  end

  def dumped = JSON.parse(run(*RBSIGHT, "dump", pid, "-f", "json"))
  def pid = @app.pid.to_s
  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  def timed = now.then { |start| yield.then { now - start } }
  def profile(name) = Rbsight::Profile.load(@workspace.path("#{name}.rbsight"))
  def run(*command) = @workspace.run(*command).then { _1.status.zero? ? _1.out : abort(_1.err) }
  def children_cpu = Process.times.then { _1.cutime + _1.cstime }
  def cpu_of(*command) = children_cpu.then { |start| run(*command).then { children_cpu - start } }

  def ask(line)
    @app.puts(line)
    Process.kill(:USR1, @app.pid)
    @app.gets.split.map(&:to_f)
  end

  def rate
    first = ask("count")
    sleep TURN_S
    ask("count").zip(first).map { |last, start| last - start }.reduce(:/)
  end

  def shares(profile)
    report = profile.filter(thread: "main", state: "running").report(:json, StringIO.new, min_percent: 0)
    functions = JSON.parse(report.string).fetch("functions")
    whole = functions.sum { _1["self_ns"] } / 100.0
    functions.to_h { [_1.values_at("name", "line").join(":"), [_1["self_ns"] / whole, _1["total_ns"] / whole]] }
             .tap { _1.default = [0, 0] }
  end
end

Workspace.open do |workspace|
  Shop.new(workspace)
  puts "### From outside (a Rails app; #{Bench.machine})", ""
  [true, false].each do |jit|
    bench = OutsideBench.new(workspace, jit)
    if jit
      costs = { "rbsight" => bench.rbsight_cost, "rbspy" => bench.rbspy_cost }
      kept = [bench.throughput(bench.attach(600)), bench.throughput(bench.rbspy(600))]
      rows = costs.zip(kept).map do |(name, (cpu, samples)), ratio|
        [name, (samples / OutsideBench::SECONDS).to_s, format("%.0f", cpu * 1e6 / samples), format("%.3f", ratio)]
      end
      Bench.print_table(["With YJIT, at 1 ms", "Samples a second", "CPU µs a sample", "Throughput of the app"], rows)
      Bench.print_target("Seconds for `dump`, of stacks up to #{bench.depth} deep", bench.dump_seconds, 0.3)
      Bench.print_target("CPU time a sample, to rbspy's", costs.values.map { _1.reduce(:/) }.reduce(:/), 0.5)
      Bench.print_target("Throughput lost", 1 - kept.first, 0.01)
    end
    %w[self total].zip(bench.share_errors) do |part, (points, name)|
      Bench.print_target("Points off in a #{part} share, #{jit ? "with" : "without"} YJIT (#{name})", points, 3)
    end
    puts format("- Torn reads a sample: %.2f", bench.torn_share)
  ensure
    bench&.close
  end
end
