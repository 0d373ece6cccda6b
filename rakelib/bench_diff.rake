# frozen_string_literal: true

namespace :bench do
  desc "Count the slowdowns that `rbsight compare` finds, and its false alarms (TRIES=20 PROGRAMS=pair,stages,rdoc)"
  task(diff: :prepare) { ruby "-Ilib", "bench/diff.rb" }

  desc "Time the exports and a diff of a million call paths"
  task(exports: :prepare) { ruby "-Ilib", "bench/large_exports.rb" }
end

task bench: %w[bench:diff bench:exports]
