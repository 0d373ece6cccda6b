# frozen_string_literal: true

require_relative "support"

module Bench
  # How memory and time grow with the number of nodes in the call tree.
  module Scale
    SIZES = [100_000, 1_000_000].freeze
    STEPS = %w[save load flat].freeze

    module_function

    def run
      puts "### Large profiles", ""
      results = Array.new(Bench.runs) { SIZES.map { |size| Bench.child("large_profile.rb", size) } }.transpose
      small, large = results.map { |runs| runs.min_by { |run| seconds(run) } }
      Bench.print_table(["Nodes", "Bytes a node", "File", "stop", *STEPS], [row(small), row(large)])
      Bench.print_target("Bytes a node while recording", large["bytes_per_node"], 64)
      Bench.print_target("Seconds to save, load and print a million nodes", seconds(large), 3)
      Bench.print_target("That time over the time for a tenth of the nodes", seconds(large) / seconds(small), 15)
      puts
    end

    def seconds(result) = result.values_at(*STEPS).sum

    def row(result)
      [result["nodes"].to_s, format("%.1f", result["bytes_per_node"]), format("%.2f MB", result["file_bytes"] / 1e6),
       *result.values_at("stop", *STEPS).map { |time| format("%.0f ms", time * 1000) }]
    end
  end
end
