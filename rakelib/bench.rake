# frozen_string_literal: true

require_relative "../bench/lib/comparison"
require_relative "../bench/lib/scale"
require_relative "support/extension"

def steady(gem_sets, *arguments)
  path = [*gem_sets.map { GemSet.named(_1).install.home }, ENV.fetch("GEM_PATH", "")].join(File::PATH_SEPARATOR)
  sh({ "GEM_PATH" => path }, RbConfig.ruby, "--yjit", "bench/steady.rb", *arguments, verbose: false)
end

namespace :bench do
  desc "Build the extension and the empty hook"
  task prepare: :compile do
    floor = File.join(Bench::FLOOR_DIR, "floor.#{RbConfig::CONFIG["DLEXT"]}")
    Extension.new("bench/floor", File.dirname(Bench::FLOOR_DIR)).build(floor)
    $stdout.sync = true
    puts Bench.machine, ""
  end

  Bench::SUITES.each do |name, tables|
    desc "Measure the overhead of #{name} mode (RUNS=5, WORKLOADS=#{Bench::WORKLOADS.first(2).join(",")})"
    task name => :prepare do
      ran = tables.map { |table| Bench::Comparison.new(table).run }
      abort "Some runs failed" unless ran.all?
    end
  end

  desc "Measure how true the times of a trace are"
  task(accuracy: :prepare) { ruby "bench/accuracy.rb" }

  desc "Measure how true the sampled share of a short system call is"
  task(skid: :prepare) { ruby "bench/skid.rb" }

  desc "Measure what the samplers cost once they run (TURNS=50, WORKLOADS=markdown,xml, CONTENDERS=pattern)"
  task steady: :prepare do
    workloads = ENV["WORKLOADS"]&.split(",") || Bench::LIBRARIES
    [*workloads.map { [_1] }, [workloads.last, "200"]].each { steady(%w[stackprof vernier ruby-prof], *_1) }
  end

  desc "Measure the same on a Rails app under Puma, with labels and events (TURNS=50, CONTENDERS=pattern)"
  task(web: :prepare) { steady(%w[web stackprof vernier ruby-prof], "rails") }

  desc "Measure how long a recording with native frames takes to end (RUNS=5)"
  task(native_stop: :prepare) { ruby "bench/native_stop.rb" }

  desc "Measure memory and time on large profiles (RUNS=5)"
  task(scale: :prepare) { Bench::Scale.run }
end

desc "Run every benchmark"
task bench: ["bench:scale", "bench:accuracy", "bench:skid", "bench:steady", "bench:web",
             *Bench::SUITES.keys.map { |name| "bench:#{name}" }, "bench:native_stop"]
