# Leaves methods in every way, computes in code that gets compiled, and runs threads and fibers.
def mark = nil
def by_break = [1].each { break }
def by_return = [1].each { return }
def by_throw = throw(:out)
def by_raise = [1].each { raise IOError }

def leave_all
  by_break
  by_return
  catch(:out) { by_throw }
  by_raise rescue nil
  mark
end

def arithmetic(number) = (number ^ 5) % 7
def shared = nil
def nap = sleep(0.05)
def long_nap = sleep(0.3)

def take_turns
  fiber = Fiber.new { nap; Fiber.yield; nap }
  fiber.resume
  long_nap
  fiber.resume
end

100.times { leave_all }
200_000.times { arithmetic(_1) }
take_turns
Array.new(4) { Thread.new { Thread.current.name = "worker"; 50_000.times { shared } } }.each(&:join)
600.times { Thread.new { shared }.join }

def fall = fall

def overflow
  fall
rescue java.lang.StackOverflowError
  mark
end

overflow
