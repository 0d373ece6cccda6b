# Forks a child for each way of waiting. None should ever stop waiting.
require "socket"

def busy_thread = Thread.new { sleep }

WAITS = {
  sleep: -> { sleep },
  timed_sleep: -> { sleep 600 },
  stop: -> { busy_thread && Thread.stop },
  queue: -> { busy_thread && Queue.new.pop },
  join: -> { busy_thread.join },
  timed_join: -> { busy_thread.join(600) },
  condition: -> { busy_thread && Mutex.new.then { |lock| lock.synchronize { ConditionVariable.new.wait(lock) } } },
  timed_condition: -> { Mutex.new.then { |lock| lock.synchronize { ConditionVariable.new.wait(lock, 600) } } },
  mutex: lambda do
    lock = Mutex.new
    Thread.new { lock.synchronize { sleep } }
    Thread.pass until lock.locked?
    lock.lock
  end,
  read: -> { ($pipe = IO.pipe).first.read },
  select: -> { IO.select(($pipe = IO.pipe).first(1), nil, nil, 600) },
  accept: -> { UNIXServer.new("#{Process.pid}.sock").accept },
  child: -> { Process.wait(spawn("sleep", "600", out: File::NULL, err: File::NULL)) },
  flock: -> { ($held = File.open(__FILE__)).flock(File::LOCK_EX) && File.open(__FILE__).flock(File::LOCK_EX) }
}.freeze

$stdout.sync = true
pids = WAITS.map do |name, wait|
  fork do
    wait.call
    puts "#{name} stopped waiting"
  end
end
puts pids.join(" ")
$stdin.read
pids.each { Process.kill(:KILL, _1) }
