# frozen_string_literal: true

# Measures the viewer: its size on real profiles, and its speed in Chromium on a trace of a million call paths.
require "rbsight"
require "tmpdir"
require_relative "lib/support"

NODES = 1_000_000
METHODS = 1000
# Methods that each call two others until their budget of calls is spent, so every call takes a new path.
BRANCHING = Array.new(METHODS) do |index|
  <<~RUBY
    def branch#{index}(budget)
      share = budget * 3 / 5
      branch#{((index * 2) + 1) % METHODS}(share) if share > 0
      branch#{((index * 2) + 2) % METHODS}(budget - 1 - share) if budget - 1 > share
    end
  RUBY
end.push("branch0(#{NODES})").join

# [the page, its size, the seconds that it took to write, its nodes]
def page_of(folder, program, *flags)
  profile = File.join(folder, "profile.rbsight")
  page = File.join(folder, "profile.html")
  rbsight = [RbConfig.ruby, "-I#{Bench::ROOT}/lib", "#{Bench::ROOT}/exe/rbsight"]
  system(*rbsight, "record", "--quiet", "-o", profile, *flags, program, out: File::NULL, exception: true)
  started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  system(*rbsight, "report", profile, "-o", page, exception: true)
  seconds = Process.clock_gettime(Process::CLOCK_MONOTONIC) - started
  [page, File.size(page), seconds, Rbsight::Profile.load(profile).node_count]
end

Dir.mktmpdir("rbsight-bench") do |folder|
  puts "### The viewer", ""
  typical = %w[sample trace sites memory].to_h do |mode|
    ["markdown, #{mode}", page_of(folder, "#{Bench::ROOT}/bench/workloads/markdown.rb", "--mode", mode)]
  end
  File.write(program = File.join(folder, "branching.rb"), BRANCHING)
  page, bytes, _, nodes = large = page_of(folder, program, "--mode", "trace", "--no-c-calls")
  abort "the profile has #{nodes} nodes, not #{NODES}" if nodes < NODES

  rows = typical.merge("branching, trace" => large).map do |name, (_, size, seconds, count)|
    [name, count.to_s, format("%.0f kB", size / 1e3), format("%.2f s", seconds)]
  end
  Bench.print_table(%w[Profile Nodes Page Writing], rows)
  output, status = Open3.capture2("node", "#{Bench::ROOT}/bench/viewer.js", page, Bench.runs.to_s)
  abort "Chromium failed" unless status.success?

  times = JSON.parse(output)
  Bench.print_table(["Nodes", *times.keys], [[nodes.to_s, *times.values.map { format("%.0f ms", _1) }]])
  Bench.print_target("Seconds to open a million nodes", times["open"] / 1000.0, 2)
  Bench.print_target("Milliseconds to zoom", times.values_at("zoom", "inverted zoom").max, 100)
  Bench.print_target("Megabytes for a million nodes", bytes / 1e6, 10)
  Bench.print_target("Kilobytes for a typical profile", typical.values.map { _1[1] }.max / 1e3, 500)
  puts
end
