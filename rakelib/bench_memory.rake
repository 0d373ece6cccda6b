# frozen_string_literal: true

require_relative "../bench/lib/memory"

namespace :bench do
  desc "Measure the time and memory that memory mode adds, beside memory_profiler (RUNS=5)"
  task(memory: %i[prepare holders]) { [false, true].each { |yjit| Bench::Memory.new(yjit:).run } }

  desc "Measure what finding the holders costs on heaps of 1 and 10 million objects"
  task(holders: :compile) { %w[1000000 10000000].each { ruby "bench/holders.rb", _1 } }
end

task bench: "bench:memory"
