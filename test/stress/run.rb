# frozen_string_literal: true

# Samples test/programs/stress/churn.rb at 10 kHz, or records its memory, in short runs with different settings, for
# STRESS_SECONDS in all. A run fails if it crashes, hangs, computes a wrong answer or leaves a profile that does not
# add up.
require "json"
require "rbconfig"
require "tmpdir"

# One run of the program under `rbsight record`.
class StressRun
  RBSIGHT = [RbConfig.ruby, File.expand_path("../../exe/rbsight", __dir__)].freeze
  PROGRAM = File.expand_path("../programs/stress/churn.rb", __dir__)
  GRACE_SECONDS = 90

  def self.ruby_takes?(flag)
    system(RbConfig.ruby, flag, "-w", "-e", "exit RUBY_DESCRIPTION.include?('JIT')", err: File::NULL)
  end

  # [environment, Ruby's flags, rbsight's flags]
  # Ruby 3.4 and 4.0 now and then fail this program under M:N threads with no profiler at all, so a short run, which
  # is there to gate changes, leaves those out.
  def self.settings(long:)
    jits = [[], *%w[--yjit --zjit].select { ruby_takes?(_1) }.map { [_1] }].reverse
    always = [*jits.map { [_1, %w[--native]] }, [jits.first, []], [[], %w[--measure cpu]],
              *jits.map { [_1, %w[--calls]] }, [jits.first, %w[--no-signals]],
              [jits.first, %w[--mode memory]]].map { [{}, *_1] }
    always + (long ? [[{}, [], %w[--mode memory]], [{ "RUBY_MN_THREADS" => "1" }, jits.first, []]] : [])
  end

  def initialize(folder, seed, seconds, (env, ruby_flags, flags))
    @profile = File.join(folder, "stress.rbsight")
    @log = File.join(folder, "log")
    @seconds = seconds
    @env = env
    @command = [*RBSIGHT, "record", "-q", *(%w[--interval 100us] unless flags.include?("memory")), *flags,
                "-o", @profile, "--", RbConfig.ruby, *ruby_flags, PROGRAM, seed.to_s, seconds.to_s]
    @name = [*env.map { _1.join("=") }, *ruby_flags, *flags, "seed #{seed}"].join(" ")
  end

  def passed?
    fault = run || check_profile
    puts "#{@name}: #{fault || "ok, #{@samples} samples"}"
    puts File.readlines(@log).first(60) if fault
    fault.nil?
  end

  private

  def run
    pid = spawn(@env, *@command, %i[out err] => @log, pgroup: true)
    waiter = Process.detach(pid)
    return (waiter.value.success? ? nil : "ended with #{waiter.value}") if waiter.join(@seconds + GRACE_SECONDS)

    Process.kill(:KILL, -pid)
    "hung"
  end

  def check_profile
    report = JSON.parse(IO.popen([*RBSIGHT, "report", @profile, "-f", "json"], &:read))
    count, unit = report.fetch("mode") == "memory" ? %w[total_allocations bytes] : %w[samples ns]
    @samples = report.fetch(count)
    whole = report.fetch("functions").sum { _1["self_#{unit}"] }
    return "objects were lost from sight" if report.fetch("losses").key?("unmeasured_objects")
    return "a process crashed" if report.fetch("losses").key?("killed_processes")
    return "no samples" if @samples.zero?

    "a total exceeds the whole" if report.fetch("functions").any? { _1["total_#{unit}"] > whole }
  end
end

total = Float(ENV.fetch("STRESS_SECONDS", 600))
settings = StressRun.settings(long: total >= 60)
runs = settings.size * (total / settings.size / 30).ceil
results = Dir.mktmpdir do |folder|
  settings.cycle.first(runs).each_with_index.map do |setting, seed|
    StressRun.new(folder, seed, total / runs, setting).passed?
  end
end
puts "stress: #{results.count(true)} passed, #{results.count(false)} failed"
exit results.all?
