# Prints what the JVM's own clock says: the CPU time around `nap`, and the system time around `spin`.
CLOCK = java.lang.management.ManagementFactory.thread_mx_bean

def cpu = CLOCK.current_thread_cpu_time
def user = CLOCK.current_thread_user_time
def nap = sleep(0.3)
def allocate = 1000.times { Java::byte[100_000].new }

def spin
  goal = user + 300_000_000
  (3**20_000).to_s while user < goal
end

before = cpu
nap
puts cpu - before
allocate
Thread.new do
  before = cpu - user
  spin
  puts cpu - user - before
end.join
