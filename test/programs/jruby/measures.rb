def nap = sleep(0.3)
def allocate = 1000.times { Java::byte[100_000].new }

def spin
  clock = java.lang.management.ManagementFactory.thread_mx_bean
  goal = clock.current_thread_user_time + 300_000_000
  (3**20_000).to_s while clock.current_thread_user_time < goal
end

nap
allocate
Thread.new { spin }.join
