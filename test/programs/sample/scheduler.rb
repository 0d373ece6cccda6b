# The least that Ruby takes for a fiber scheduler. It can only sleep.
class Scheduler
  def initialize = @sleepers = {}
  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  def fiber(&block) = Fiber.new(blocking: false, &block).tap(&:resume)
  def block(*) = raise(NotImplementedError)
  def unblock(*) = raise(NotImplementedError)
  def io_wait(*) = raise(NotImplementedError)
  def fiber_interrupt(*) = raise(NotImplementedError)

  def kernel_sleep(seconds)
    @sleepers[Fiber.current] = now + seconds
    Fiber.yield
  end

  def run_for(seconds, stop = now + seconds)
    while (moment = now) < stop || @sleepers.values.min < stop
      @sleepers.select { |_, due| due <= moment }.each_key { @sleepers.delete(_1) && _1.resume }
      sleep 0.005
    end
  end
end
