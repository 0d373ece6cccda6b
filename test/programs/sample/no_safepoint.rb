# The heavy method does nine times the work of the light one and checks for no interrupt before
# it calls it, so a sampler that waits for a safepoint blames the wrong method.
# mode: sample
# self: Object#heavy 90 10
# self: Object#light 10 10
STEP = "x = (x * 3 + 1) & 0xffff\n"
eval "def light(x)\n#{STEP * 20}x\nend\ndef heavy(x)\n#{STEP * 180}light(x)\nend"

def drive = 2000.times { |i| heavy(i) }

deadline = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + 0.5
drive while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < deadline
