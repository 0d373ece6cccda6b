require "timeout"
require "uri"

module Orders
  def self.add_up
    finish = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + 0.005
    nil while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < finish
  end
end

run(lambda do |_env|
  Orders.add_up
  [200, {}, [Process.pid.to_s]]
end)
