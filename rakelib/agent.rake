# frozen_string_literal: true

namespace :test do
  desc "Attach to Puma and record it continuously, and run awkward programs under both"
  task agent: :compile do
    GemSet.named("live").install
    minitest(Dir["test/{attach,recording}/*_check.rb"])
  end
end

namespace :bench do
  desc "Measure the cost of the agent and of continuous mode (RUNS=5)"
  task(agent: :compile) { ruby "bench/agent.rb" }
end

task bench: "bench:agent"
