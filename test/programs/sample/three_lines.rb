# Three lines without a call do 10%, 30% and 60% of the work.
# mode: sample
def churn(x)
  x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff # bears the mispredicted branches that follow a call
  x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff # line: 10 12
  x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff # line: 30 12
  x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff; x = (x * 3 + 1) & 0xffff # line: 60 12
  x
end

# Each call waits for the last, or the processor would run one's first line in the shadow of the other's last.
def drive(x = 1) = 2000.times { x = churn(x) }

deadline = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + 0.5
drive while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < deadline
