# frozen_string_literal: true

# One run under a memory profiler, with the building of its result. Prints the CPU time and the process's peak size.
#
#   memory_workload.rb WORKLOAD [memory_profiler | EVERY]
REPEAT = 3

contender = ARGV[1]
require contender == "memory_profiler" ? contender : "rbsight" if contender
require_relative "workloads/#{ARGV.fetch(0)}"

expected = nil
REPEAT.times { expected = workload }
GC.start

result = nil
work = proc { REPEAT.times { result = workload } }
started = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
case contender
when nil then work.call
when "memory_profiler" then MemoryProfiler.report(&work)
else Rbsight.profile(mode: :memory, every: contender, &work)
end
seconds = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - started

abort "the workload gave #{result.inspect}, not #{expected.inspect}" unless result == expected
p [seconds, Integer(File.read("/proc/self/status")[/^VmHWM:\s*(\d+)/, 1]) * 1024]
