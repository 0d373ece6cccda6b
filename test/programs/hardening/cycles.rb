# Starts and stops recorders again and again. Usage: cycles.rb MODE,... CYCLES [stress|heap]
# With `heap`, prints how many bytes of C heap each cycle of the second half kept; with `stress`, every allocation
# collects garbage.
require "rbsight"
require "rbsight/profile"
MODES, CYCLES, TRIAL = ARGV[0].split(",").map(&:to_sym), Integer(ARGV[1]), ARGV[2]

class Parcel
  def initialize(weight) = @weight = weight
  def price = [@weight].sum { _1 * 2 }.to_s
end

def work
  Rbsight.label(job: "post") { Array.new(3) { Parcel.new(_1).price } }
  Fiber.new { Class.new { def one = 1 }.new.one }.resume
  Thread.new { Integer("x", exception: false) }.join
end

def cycle(mode)
  sampling = { mode: :sample, interval: "100us", native: mode == :native } if %i[sample native].include?(mode)
  Rbsight.start(**(sampling || { mode: mode }))
  GC.stress = TRIAL == "stress"
  work
  Rbsight.pause
  Rbsight.resume
  Rbsight.stop
ensure
  GC.stress = false
end

def heap_bytes
  3.times { GC.start }
  heap_in_use
end

require "./heap" if TRIAL == "heap"
MODES.each do |mode|
  (CYCLES / 2).times { cycle(mode) }
  before = heap_bytes if TRIAL == "heap"
  (CYCLES / 2).times { cycle(mode) }
  p (heap_bytes - before) / (CYCLES / 2) if before
  puts cycle(mode).mode
end
