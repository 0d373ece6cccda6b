# Work that lasts by the thread's own CPU clock, so that a busy machine cannot shorten it.
def cpu_now = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)

def spin(seconds = 0.05)
  deadline = cpu_now + seconds
  while cpu_now < deadline
    i = 0
    i += 1 while i < 2000
  end
  # The machine may have kept the sampler waiting all that time. One tick may be under way, so wait for the next.
  native = Rbsight.const_get(:Native) if defined?(Rbsight) && Ractor.current == Ractor.main
  # The count starts again with each period of continuous mode.
  first = native&.ticks
  nil while first && native.ticks&.between?(first, first + 1)
end
