# frozen_string_literal: true

namespace :test do
  desc "Attach to Puma and record it continuously, and run awkward programs under both"
  task live: :compile do
    GemSet.named("live").install
    minitest(Dir["test/live/*_check.rb"])
  end
end

namespace :bench do
  desc "Measure the cost of the agent and of continuous mode (RUNS=5)"
  task(live: :compile) { ruby "bench/live.rb" }
end

task bench: "bench:live"
