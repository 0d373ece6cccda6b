# Forks a child for each way of waiting, and prints the pids of those that can be woken. None should stop waiting.
require "io/nonblock"
require "io/wait"
require "socket"

def busy_thread = Thread.new { sleep }
def pipe(nonblock = true) = ($pipe = IO.pipe).first.tap { _1.nonblock = nonblock }
def sleeper = spawn("sleep", "600", out: File::NULL, err: File::NULL)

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
  **%i[read gets readline readlines getc readchar getbyte readbyte eof? wait_readable].to_h do |name|
    [name, -> { pipe.public_send(name) }]
  end,
  each_line: -> { pipe.each_line { nil } },
  readpartial: -> { pipe.readpartial(1) },
  blocking_readpartial: -> { pipe(false).readpartial(1) },
  stdin: -> { $stdin.reopen(pipe(false)) && gets },
  select: -> { IO.select([pipe], nil, nil, 600) },
  system: -> { system("sleep", "600", out: File::NULL, err: File::NULL) },
  backquotes: -> { `exec sleep 600 2>&1` },
  waitall: -> { sleeper && Process.waitall },
  accept: -> { UNIXServer.new("#{Process.pid}.sock").accept },
  child: -> { Process.wait(sleeper) },
  flock: -> { ($held = File.open(__FILE__)).flock(File::LOCK_EX) && File.open(__FILE__).flock(File::LOCK_EX) }
}.freeze
# These raise when they are interrupted. They come first, to be due for a period before the others are.
TOUCHY = {
  sysread: -> { pipe.sysread(1) },
  blocking_sysread: -> { pipe(false).sysread(1) },
  fifo: -> { File.mkfifo("#{Process.pid}.fifo") && File.read("#{Process.pid}.fifo") }
}.freeze

$stdout.sync = true
pids = TOUCHY.merge(WAITS).map do |name, wait|
  fork do
    wait.call
    puts "#{name} stopped waiting"
  end
end
puts pids.drop(TOUCHY.size).join(" ")
$stdin.read
pids.each { Process.kill(:KILL, _1) }
