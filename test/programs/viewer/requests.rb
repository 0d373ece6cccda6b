# Requests of many durations, on clocks that move only by hand, so that every share is a whole number.
require "rbsight"
NATIVE = Rbsight.const_get(:Native)
MS = 1_000_000

def render(times) = times.times { NATIVE.hand.advance(MS, MS, 0) || NATIVE.hand.sample }
def query(milliseconds) = NATIVE.hand.wait(milliseconds * MS, MS)

NATIVE.start(Rbsight.const_get(:Recording)::Options.new(interval: "1ms").to_native.merge(by_hand: true))
60.times { |i| Rbsight.label(route: "GET /users") { render(2 + (i % 3)); query(1 + (i * i / 10)) } }
5.times { Rbsight.label(route: "GET /ping") { render(1) } }
Rbsight.stop.save(ARGV.fetch(0))
