# frozen_string_literal: true

# Times each export, and a diff, of a trace with a million call paths.
require "rbsight"
require "rbsight/cli"
require "stringio"
require "tmpdir"
require_relative "lib/support"

NODES = 1_000_000
METHODS = 1000

# Each method calls two others until its budget is spent, so every call takes a new path.
branches = Class.new
METHODS.times do |index|
  left, right = [1, 2].map { "m#{((index * 2) + _1) % METHODS}" }
  branches.class_eval(<<~RUBY, __FILE__, __LINE__ + 1)
    def m#{index}(n) = (#{left}(n / 2) if n > 1; #{right}((n - 1) / 2) if n > 2) # def m0(n) = (m1(n / 2) if n > 1; ...)
  RUBY
end

def cpu_seconds
  started = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
  yield
  Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - started
end

Dir.mktmpdir("rbsight-bench") do |folder|
  profiles = %w[a b].map do |name|
    File.join(folder, name).tap { Rbsight.profile(mode: :trace, c_calls: false) { branches.new.m0(NODES) }.save(_1) }
  end
  commands = %w[pprof speedscope firefox callgrind folded dot].to_h { [_1, ["report", profiles.first, "-f", _1]] }
  commands.update(%w[text html].to_h { ["diff as #{_1}", ["diff", *profiles, "-f", _1]] })
  output = File.join(folder, "output")
  rows = commands.map do |name, arguments|
    seconds = cpu_seconds { Rbsight.const_get(:CLI).new.run([*arguments, "-o", output]).zero? or abort }
    [name, format("%.1f s", seconds), format("%.1f MB", File.size(output) / 1e6)]
  end
  Bench.print_table(["A million call paths", "CPU time", "Size"], rows)
end
