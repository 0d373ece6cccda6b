require_relative "shop"

def counts(result, ids)
  rows = result.threads.map { |thread| [ids.index(thread.id), thread.methods.find { _1.method_name == :price }&.called] }
  p rows.select(&:last).sort
end

worker = fiber = nil
result = RubyProf::Profile.profile do
  worker = Thread.new { fiber = Fiber.current; CART.price }.join
end
p result.threads.map { [_1.id, _1.fiber_id] } == [[Thread.current, Fiber.current], [worker, fiber]].map { _1.map(&:object_id) }

result = RubyProf::Profile.profile { CART.in_threads }
show result
show result.merge!

result = RubyProf::Profile.profile do
  fiber = Fiber.new { CART.price; Fiber.yield; CART.gift }
  2.times { fiber.resume }
end
show result
p result.threads.map(&:id).uniq == [Thread.current.object_id]

def resume_in_turn(fibers) = 2.times { fibers.each(&:resume) }
def new_fibers = Array.new(3) { |n| Fiber.new { n.times { CART.price }; Fiber.yield; CART.gift } }
fibers = nil
result = RubyProf::Profile.profile { resume_in_turn(fibers = new_fibers) }
p result.threads.map(&:fiber_id) == [Fiber.current, *fibers].map(&:object_id)
show result
show result.merge!
show RubyProf::Profile.profile { Enumerator.new { |out| out.yield CART.price }.next }

%i[include_threads exclude_threads].each do |option|
  go = Queue.new
  workers = [2, 3].map { |n| Thread.new { go.pop; n.times { CART.price } } }
  result = RubyProf::Profile.profile(option => [workers.first]) do
    CART.price
    2.times { go << 1 }
    workers.each(&:join)
  end
  counts result, [Thread.current, *workers].map(&:object_id)
end
