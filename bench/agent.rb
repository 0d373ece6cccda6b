# frozen_string_literal: true

# What the agent and continuous mode cost a real workload, and how long the end of a period holds the program up.
require "tmpdir"
require_relative "../lib/rbsight"
require_relative "lib/support"

WORKLOAD = "yaml"
FEATURES = { "Plain" => [], "Idle agent" => ["-rrbsight/agent"], "Continuous" => ["-rrbsight/continuous"] }.freeze

Dir.mktmpdir do |folder|
  env = { "RBSIGHT_SOCKET_FOLDER" => "#{folder}/sockets", "RBSIGHT_FOLDER" => folder, "RBSIGHT_PERIOD" => "500ms" }
  runs = Array.new(Bench.runs) do
    FEATURES.values.map { Bench.child("time_workload.rb", "plain", WORKLOAD, 5, 0, env: env, flags: _1) }
  end
  times = runs.transpose.map(&:min)
  gaps = Dir.glob("#{folder}/period-*").filter_map { Rbsight::Profile.load(_1).losses["unrecorded_us"] }.sort

  puts "### Live processes (#{WORKLOAD}, periods of 500 ms)", ""
  rows = FEATURES.keys.zip(times).map { |name, time| [name, format("%.3f", time), format("%.3f", time / times.first)] }
  Bench.print_table(["", "Seconds", "Times the plain run"], rows)
  puts "- Between periods: median #{gaps[gaps.size / 2]} µs, longest #{gaps.last} µs, of #{gaps.size}", ""
end
