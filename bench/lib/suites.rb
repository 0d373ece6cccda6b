# frozen_string_literal: true

# What is measured, and against which targets. Each entry of SUITES becomes a task, bench:NAME.
module Bench
  WORKLOADS = Dir.glob("*.rb", base: File.expand_path("../workloads", __dir__)).map { |name| name[0..-4] }.freeze
  LIBRARIES = %w[markdown xml yaml].freeze

  # One table. `repeat` is how many times a timed run calls the workload.
  Table = Struct.new(:title, :contenders, :targets, :workloads, :yjit, :repeat, keyword_init: true)

  # A limit on a geometric mean: of the contender's time over the plain run's or, given a rival, of the time that
  # it adds over the time that the rival adds.
  Target = Struct.new(:contender, :workloads, :limit, :rival)

  def self.table(title, contenders, targets, **settings)
    Table.new(title:, contenders: ["plain", *contenders], targets: targets.map { |target| Target.new(*target) },
              workloads: WORKLOADS, yjit: false, repeat: 1, **settings)
  end

  def self.sample_tables(yjit:)
    at = ->(interval) { %w[stackprof vernier rperf rbsight].map { |name| "#{name} #{interval}" } }
    # Whole recordings, with their start and stop. bench/steady.rb can tell smaller costs.
    [table("Sampling at 1 ms", [*at["1ms"], "rbsight"], [], yjit:, repeat: 3),
     table("Sampling at 100 µs", at["100us"],
           [["rbsight 100us", %w[markdown], 1.0, "stackprof 100us"],
            ["rbsight 100us", %w[markdown], 1.0, "vernier 100us"]], yjit:, repeat: 3)]
  end

  SUITES = {
    "trace" => [
      table("Tracing",
            ["empty hook", "ruby-prof", "rbsight trace", "empty hook, no C calls", "rbsight trace, no C calls"],
            [["rbsight trace", WORKLOADS - %w[pidigits], 0.25, "ruby-prof"],
             ["rbsight trace", %w[pidigits], 1.2],
             ["rbsight trace, no C calls", [*LIBRARIES, "hash_access"], 1.4]])
    ],
    "sample" => sample_tables(yjit: false) + sample_tables(yjit: true),
    "native" => [false, true].map do |yjit|
      table("Native frames at 1 ms", ["rbsight 1ms", "rbsight native"], [["rbsight native", %w[markdown], 1.06]],
            workloads: %w[markdown], repeat: 10, yjit:)
    end,
    "sites" => [
      table("Call sites", ["empty hook", "rbsight sites", "rbsight sites, no C calls"],
            [["rbsight sites", LIBRARIES, 2.5], ["rbsight sites, no C calls", LIBRARIES, 1.5]])
    ]
  }.freeze
end
