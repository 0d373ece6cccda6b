# frozen_string_literal: true

# How long a program stands still while a recording with native frames ends: after a JIT has compiled much, and in a
# fork for each job.
require "open3"
require "rbconfig"
require "tmpdir"

ROOT = File.expand_path("..", __dir__)
RUNS = Integer(ENV.fetch("RUNS", "5"))
NOW = "def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)\n"
STOP = <<~'RUBY'
  require "rbsight"
  Rbsight.start(native: true, interval: "100us")
  300.times { |i| eval("def m#{i}(x) = [x].map { _1 + #{i} }.first"); 40.times { send(:"m#{i}", 1) } }
  start = now
  Rbsight.stop
  p now - start
RUBY
JOBS = <<~RUBY
  def cpu = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
  def job(stop = cpu + 0.003) = (5000.times {} while cpu < stop)
  Thread.new { loop { Array.new(100) { +"beat" }; sleep 0.001 } }
  start = now
  100.times { Process.wait(fork { job; exit!(0) }) }
  p (now - start) / 100
RUBY

def median_ms(*command, program)
  times = Array.new(RUNS) do
    out, status = Dir.mktmpdir { Open3.capture2(*command, "-e", NOW + program, chdir: _1) }
    status.success? ? Float(out) * 1000 : abort("#{command.join(" ")} failed")
  end
  times.sort[RUNS / 2]
end

ruby = [RbConfig.ruby, "-I", File.join(ROOT, "lib")]
record = [RbConfig.ruby, File.join(ROOT, "exe/rbsight"), "record", "-q"]
jits = %w[YJIT ZJIT].select { RubyVM.const_defined?(_1) }
rows = jits.map { ["Rbsight.stop, native, #{_1}", median_ms(*ruby, "--#{_1.downcase}", STOP), 300] }
rows << ["a forked job, not profiled", median_ms(*ruby, JOBS), nil]
rows << ["a forked job, sampled", median_ms(*record, *ruby, JOBS), nil]
rows << ["a forked job, native", median_ms(*record, "--native", *ruby, JOBS), 40]
rows.each { |name, ms, limit| puts "#{name.ljust(30)}#{format("%7.1f ms", ms)}#{"  (target: #{limit} ms)" if limit}" }
abort "A target was missed" if rows.any? { |_, ms, limit| limit && ms > limit }
