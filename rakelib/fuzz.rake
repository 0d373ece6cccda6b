# frozen_string_literal: true

require_relative "support/fuzzers"

desc "Fuzz what reads untrusted bytes, briefly or for FUZZ_SECONDS each (needs clang and its runtime)"
task :fuzz do
  Fuzzers.new("tmp/build/fuzz").run(seconds: ENV["FUZZ_SECONDS"]&.then { Integer(_1) })
end
