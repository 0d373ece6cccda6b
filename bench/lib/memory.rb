# frozen_string_literal: true

require_relative "../../rakelib/support/gem_set"
require_relative "support"

module Bench
  # The time and the peak size that memory mode adds to a run, beside memory_profiler's.
  class Memory
    WORKLOADS = %w[xml yaml].freeze
    CONTENDERS = { "plain" => nil, "memory_profiler" => "memory_profiler", "rbsight" => 1,
                   "rbsight --every 1000" => 1000 }.freeze
    QUANTITIES = %w[time memory].freeze

    def initialize(yjit:)
      @flags = yjit ? ["--yjit"] : []
      @best = {}
    end

    def run
      puts "### Memory mode#{", with YJIT" if @flags.any?}", ""
      return puts("This Ruby has no YJIT.", "") unless system(RbConfig.ruby, *@flags, "-we", "", err: File::NULL)

      @gems = GemSet.named("memory_profiler").install
      WORKLOADS.each { measure(_1) }
      Bench.print_table(["CPU time and peak size", *WORKLOADS.product(QUANTITIES).map { _1.join(" ") }],
                        CONTENDERS.keys.map { |name| [name, *WORKLOADS.flat_map { cells(name, _1) }] })
      WORKLOADS.each { print_targets(_1) }
      puts
    end

    private

    # The contenders take turns, so that a slow spell of the machine falls on all of them.
    def measure(workload)
      Bench.runs.times do |round|
        CONTENDERS.to_a.rotate(round).each do |name, argument|
          figures = Bench.child("memory_workload.rb", workload, *argument,
                                env: name == "memory_profiler" ? @gems.env : {}, flags: @flags)
          @best[[name, workload]] = figures.zip(@best.fetch([name, workload], figures)).map(&:min)
        end
      end
    end

    def added(name, workload) = @best[[name, workload]].zip(@best[["plain", workload]]).map { |own, plain| own - plain }
    def multiple(name, workload) = @best[[name, workload]].first / @best[["plain", workload]].first

    def cells(name, workload)
      seconds, bytes = @best[[name, workload]]
      return [format("%.0f ms", seconds * 1000), format("%.1f MB", bytes / 1e6)] if name == "plain"

      [format("%.2f", multiple(name, workload)), format("%+.1f MB", added(name, workload).last / 1e6)]
    end

    def print_targets(workload)
      QUANTITIES.zip(added("rbsight", workload), added("memory_profiler", workload)) do |quantity, own, rival|
        Bench.print_target("rbsight: added #{quantity} over that of memory_profiler on #{workload}", own.fdiv(rival),
                           0.25)
      end
      Bench.print_target("rbsight --every 1000: time over plain on #{workload}, median of paired turns",
                         paired_multiple(workload), 1.15)
    end

    # The best of a few fresh processes varies by more than this target's margin.
    def paired_multiple(workload)
      ratios = Bench.child("memory_turns.rb", workload, 1000, 5 * Bench.runs, flags: @flags)
      ratios.sort[ratios.size / 2]
    end
  end
end
