# A little of everything that the viewer filters by: gems, labels, threads, a fork, recursion and mixed receivers.
require "rbsight"
require "erb"
require "ostruct"

KEPT = []

def spin(seconds)
  deadline = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + seconds
  yield while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < deadline
end

def even(depth) = depth.zero? ? ERB.new("<%= 1 %>").result : odd(depth - 1)
def odd(depth) = even(depth - 1) + even(0)
def describe(things) = things.map { |thing| thing.to_s }

def serve
  Rbsight.label(job: "render") { spin(0.04) { even(6) && describe([1, 2]) } }
  Rbsight.label(job: "list") { spin(0.04) { describe([1, :a, "b", 2.0, nil, true, [1]]) } }
  Rbsight.label(job: "keep") { 50.times { KEPT << OpenStruct.new(name: "x" * 100) } }
end

Process.wait(fork { serve })
worker = Thread.new do
  Thread.current.name = "worker"
  serve
end
serve
worker.join
