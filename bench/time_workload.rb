# frozen_string_literal: true

# One timed run, in a process of its own because tracing slows a process for good. Prints the seconds taken.
#
#   time_workload.rb CONTENDER WORKLOAD REPEAT
require_relative "lib/contenders"

contender = Bench::CONTENDERS.fetch(ARGV.fetch(0))
repeat = Integer(ARGV[2])
require contender.feature if contender.feature
require_relative "workloads/#{ARGV.fetch(1)}"

expected = nil
repeat.times { expected = workload }
GC.start

result = nil
started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
contender.around.call(proc { repeat.times { result = workload } })
seconds = Process.clock_gettime(Process::CLOCK_MONOTONIC) - started

# Some profilers swallow exceptions, which would pass for speed.
abort "the workload gave #{result.inspect}, not #{expected.inspect}" unless result == expected
puts seconds
