# Wall time in threads other than the main one, against what the program itself measures.
# total: Object#nap measured 15
# total: Object#listen measured 15
def nap = sleep(0.6)
def listen(pipe) = pipe.read

def timed
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  yield
  Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
end

reader, writer = IO.pipe
threads = [Thread.new { timed { nap } }, Thread.new { timed { listen(reader) } }]
Thread.pass until threads.all?(&:stop?)
sleep 0.2
writer.close
times = threads.map(&:value)
%w[nap listen].zip(times) { |name, time| warn "Object##{name} #{100 * time / times.sum}" }
