# frozen_string_literal: true

# Plain and recorded turns of a workload in one process, so that the machine's drift cancels out. A recorded turn has
# the start, the stop and the building of the result. Prints the ratios of their CPU times.
#
#   memory_turns.rb WORKLOAD EVERY ROUNDS
require "rbsight"
require_relative "workloads/#{ARGV.fetch(0)}"

def seconds
  GC.start
  started = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID)
  yield
  Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID) - started
end

work = proc { 3.times { workload } }
turns = { plain: work, recorded: proc { Rbsight.profile(mode: :memory, every: ARGV.fetch(1), &work) } }
turns.each_value(&:call)
p(Array.new(Integer(ARGV.fetch(2))) do |round|
  times = turns.to_a.rotate(round).to_h.transform_values { seconds(&_1) }
  times[:recorded] / times[:plain]
end)
