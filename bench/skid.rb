# frozen_string_literal: true

# How true the sampled share of a short system call is. The true share is the call's time, read from a clock around
# it, over the loop's. The clock is read outside the call, so its own cost is measured and taken off.
require "json"
require "stringio"
require_relative "../lib/rbsight"
require_relative "lib/support"

# Work, with one call after each piece.
class Loop
  SECONDS = 4
  CALLS = { "Process.ppid" => -> { Process.ppid }, "File.file?" => -> { File.file?("/") } }.freeze

  def initialize(name, steps)
    @call = CALLS.fetch(name)
    @steps = steps
  end

  def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  def work
    step = 0
    step += 1 while step < @steps
  end

  def turn
    work
    before = now
    start = now
    @call.call
    now - start - (start - before)
  end

  # The seconds of a turn, and the share of them that the call took.
  def run
    deadline = now + SECONDS
    spent = turns = 0
    while now < deadline
      spent += turn
      turns += 1
    end
    [SECONDS.fdiv(turns), spent / SECONDS]
  end
end

def sampled_share(program, name)
  text = Rbsight.profile(mode: :sample) { program.run }.report(:json, StringIO.new(+"")).string
  functions = JSON.parse(text).fetch("functions").to_h { [_1["name"], _1["total_ns"]] }
  functions.fetch(name, 0).fdiv(functions.fetch("Loop#run"))
end

rows = Loop::CALLS.keys.product([300, 1500, 8000]).map do |name, steps|
  program = Loop.new(name, steps)
  seconds, share = program.run
  shares = [share, sampled_share(program, name)]
  ["`#{name}` every #{(seconds * 1e6).round} µs", *shares.map { format("%.1f%%", _1 * 100) }]
end
puts "### Short system calls", ""
Bench.print_table(["Share of the loop", "by the clock", "sampled"], rows)
