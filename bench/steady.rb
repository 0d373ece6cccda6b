# frozen_string_literal: true

# What sampling costs while it runs, without starting and stopping. One process takes turns with the recording paused
# and not, so that the machine's drift cancels out.
require_relative "lib/support"
require_relative "workloads/markdown"
require_relative "../lib/rbsight"

ROUNDS = 6 * Bench.runs

def seconds
  start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  workload
  Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
end

def ratios(**options)
  Rbsight.start(**options)
  Array.new(ROUNDS) do |round|
    times = %i[pause resume].rotate(round).to_h { [_1, Rbsight.public_send(_1).then { seconds }] }
    times[:resume] / times[:pause]
  end
ensure
  Rbsight.stop
end

3.times { workload }
rows = { "1 ms" => {}, "1 ms, native" => { native: true } }.map do |name, options|
  sorted = ratios(**options).sort
  [name, *[1, 2, 3].map { format("%.3f", sorted[ROUNDS * _1 / 4]) }]
end
title = RUBY_DESCRIPTION.include?("JIT") ? "Markdown, YJIT" : "Markdown"
Bench.print_table([title, "lower quartile", "median", "upper"], rows)
