# Work that lasts by the thread's own CPU clock, so that a busy machine cannot shorten it.
def cpu_now = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)

def spin(seconds = 0.05)
  deadline = cpu_now + seconds
  while cpu_now < deadline
    i = 0
    i += 1 while i < 2000
  end
end
