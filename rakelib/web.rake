# frozen_string_literal: true

namespace :web do
  task(:gems) { GemSet.named("web").install }
end

namespace :test do
  desc "Record a Rails app under Puma, with its jobs and tests (needs Ruby 3.2 or later)"
  task(web: ["compile", "web:gems"]) { minitest(Dir["test/web/*_check.rb"]) }
end

namespace :bench do
  desc "Measure a Rails app's throughput under Puma while it is sampled (RUNS=5, TURNS=20)"
  task(web: ["compile", "web:gems"]) { ruby "bench/web.rb" }
end

task bench: "bench:web"
