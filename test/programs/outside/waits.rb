# A thread in each kind of wait. Prints "ready" once they all stand still.
require "monitor"

FIRST, SECOND, SPARE = Array.new(3) { Mutex.new }
MONITOR = Monitor.new
TURN = Queue.new

def transfer = FIRST.synchronize { TURN.pop; SECOND.lock }
def refund = SECOND.synchronize { TURN.pop; FIRST.lock }

def start(name, &block)
  thread = Thread.new(&block)
  thread.name = name
  Thread.pass until thread.stop?
  thread
end

pipe = IO.pipe
deadlocked = [start("transfer") { transfer }, start("refund") { refund }]
2.times { TURN << true }
Thread.pass until deadlocked.all? { _1.stop? && _1.backtrace.first.include?("lock") }
start("keeper") { MONITOR.synchronize { sleep } }
start("monitor") { MONITOR.synchronize {} }
3.times { start("worker") { Queue.new.pop } }
start("condition") { SPARE.synchronize { ConditionVariable.new.wait(SPARE) } }
start("reader é\e[31m") { pipe.first.read(1) }
puts "ready"
$stdout.flush
deadlocked.first.join
