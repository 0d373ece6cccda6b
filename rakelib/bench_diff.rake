# frozen_string_literal: true

namespace :bench do
  desc "Count the false alarms of `rbsight diff`, and the planted slowdowns that it finds (RUNS=6)"
  task(diff: :prepare) { ruby "-Ilib", "bench/diff.rb" }

  desc "Time the exports and a diff of a million call paths"
  task(exports: :prepare) { ruby "-Ilib", "bench/large_exports.rb" }
end

task bench: %w[bench:diff bench:exports]
