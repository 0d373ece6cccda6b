# frozen_string_literal: true

require_relative "../bench/lib/memory"

namespace :bench do
  desc "Measure the time and memory that memory mode adds, beside memory_profiler (RUNS=5)"
  task(memory: :prepare) { [false, true].each { |yjit| Bench::Memory.new(yjit:).run } }
end

task bench: "bench:memory"
