# Work that a sampled profile is sure to have, however long the sampler's thread must wait for a CPU.
module UntilSampled
  WAKINGS = 8
  LEAST_SECONDS = 0.02
  # For a kernel that does not count them.
  MOST_SECONDS = 2

  class << self
    # While the threads of rbsight are recording, it goes on until they have woken several times.
    def work
      started = cpu_now
      seen = []
      until cpu_now - started > MOST_SECONDS
        seen |= [latest = wakings]
        10_000.times { nil }
        return if cpu_now - started >= LEAST_SECONDS && (latest.nil? || seen.size > WAKINGS)
      end
    end

    private

    def cpu_now = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)

    def wakings
      return unless defined?(Rbsight) && Rbsight.recording?

      counts = Dir["/proc/self/task/*/status"].filter_map do |path|
        File.read(path)[/\AName:\trbsight$.*^voluntary_ctxt_switches:\t(\d+)/m, 1]
      rescue SystemCallError
        nil
      end
      counts unless counts.empty?
    end
  end
end
