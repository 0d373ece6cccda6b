# Does everything that moves stacks, threads or objects under a sampler's feet, at random and all at once.
# Usage: churn.rb SEED SECONDS
require "zlib"
Warning[:experimental] = false
Thread.abort_on_exception = true
SEED = Integer(ARGV[0])
DEADLINE = Process.clock_gettime(Process::CLOCK_MONOTONIC) + Float(ARGV[1])
BLOB = Random.new(1).bytes(50_000)
# Zlib reallocates its output string without the GVL. A child that is forked just then frees that string twice.
ZLIB = Mutex.new

def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
def dive(depth, &block) = depth.zero? ? yield : [depth].each { dive(depth - 1, &block) }
def bottomless(n) = bottomless(n + 1) + 1
def escape(a, b = binding) = proc { a + b.local_variables.size }
def check(answer) = answer || abort("wrong answer at #{caller(1, 1).first}")

# Ruby 3.4 hangs inside fork, in the child, if another thread held its interrupt lock just then. 4.0 resets that lock.
def in_child
  IO.pipe do |reader, writer|
    pid = ZLIB.synchronize { fork { writer.write("x"); yield; exit!(0) } }
    started = IO.select([reader], nil, nil, RUBY_VERSION.start_with?("3.4.") ? 20 : nil)
    Process.kill(:KILL, pid) unless started
    check Process.wait2(pid).last.success? || !started
  end
end

CHORES = [
  -> { check fib(18) == 2584 },
  -> { dive(300) { fib(10) } },
  -> { 500.times { |i| [1].each { [2].each { check escape(i).call > i } } } },
  -> { MN_THREADS || check(Array.new(4) { |i| Thread.new { fib(10) + i } }.sum(&:value) == 226) },
  -> { MN_THREADS || Thread.new { sleep }.tap { Thread.pass }.kill.join },
  -> { 30.times { fiber = Fiber.new { dive(5) { Fiber.yield }; 1 }; fiber.resume; fiber.resume if _1.even? } },
  -> { numbers = [1, 2, 3].cycle; check Array.new(100) { numbers.next }.sum == 199 },
  -> { 20.times { |i| check Class.new { class_eval "def m#{i}(x) = [x].map { _1 + fib(5) }" }.new.send("m#{i}", 1) == [6] } },
  -> { 20.times { object = Object.new; def object.own = fib(8); check object.own == 21 } },
  -> { 50.times { dive(10) { Integer("x") } rescue fib(5) } },
  -> { check Array.new(3000) { "s#{_1}" * 3 }.sort_by(&:size).size == 3000 },
  -> { check ZLIB.synchronize { Zlib.inflate(Zlib.deflate(BLOB)) } == BLOB },
  -> { IO.pipe { |reader, writer| 50.times { writer.write("x"); reader.sysread(1) } } },
  -> { 50.times { |i| Rbsight.label(chore: i % 5) { check fib(9) == 34 } } },
  -> { 100.times { |i| check(/(\d)/ =~ "a#{i}" && [1].any? { $1 }) } },
  -> { sleep 0.0005 }
].freeze

RARE_CHORES = [
  -> { GC.compact },
  -> { MN_THREADS || in_child { CHORES.first(3).each(&:call); GC.start } },
  -> { check `echo hi` == "hi\n" },
  -> { bottomless(0) },
  -> { trap("URG", trap("URG") { abort "a sample reached the program's trap" }) },
  -> { Rbsight.pause; fib(10); Rbsight.resume }
].freeze

# Ruby 4.0 crashes or hangs by itself when M:N threads come and go this fast, and 3.4 when it ends beside Ractors.
MN_THREADS = ENV.key?("RUBY_MN_THREADS")

# With no profiler, Ruby 3.1 fails one run in 25 under auto_compact: it protects pages that system calls are reading.
COMPACTS_UNSAFELY = RUBY_VERSION.start_with?("3.1.")

def work(random)
  until Process.clock_gettime(Process::CLOCK_MONOTONIC) > DEADLINE
    begin
      (Thread.current == Thread.main && random.rand(12).zero? ? RARE_CHORES : CHORES).sample(random: random).call
    rescue SystemStackError
      nil
    rescue Errno::EFAULT
      raise unless COMPACTS_UNSAFELY
    end
  end
end

GC.auto_compact = true if SEED.odd? && !COMPACTS_UNSAFELY
idle = Array.new(20) { Thread.new { dive(20) { sleep } } }
workers = Array.new(3) { |i| Thread.new { work(Random.new(SEED * 10 + i + 1)) } }
work(Random.new(SEED * 10))
workers.each(&:join)
ractors = Array.new(2) { Ractor.new { (1..20_000).sum { _1.to_s.size } } } unless SEED.odd? || MN_THREADS
check ractors.all? { (_1.respond_to?(:value) ? _1.value : _1.take) == 88_894 } if ractors
idle.each(&:kill)
