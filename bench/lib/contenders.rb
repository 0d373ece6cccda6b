# frozen_string_literal: true

# The profilers that are compared.
module Bench
  # A way to run a block. `around` starts the profiler, runs the block, stops, and builds the result.
  Contender = Struct.new(:feature, :peer, :around)

  def self.rbsight(**options) = Contender.new("rbsight", nil, ->(work) { Rbsight.profile(**options, &work) })
  def self.floor(c_calls:) = Contender.new("floor", nil, ->(work) { Floor.trace(c_calls, &work) })

  # Another profiler, installed from gemfiles/NAME.gemfile.
  def self.peer(name, &around) = Contender.new(name, name, around)

  # All take wall time and keep whole stacks, which stackprof does only with `raw`.
  def self.samplers(label, microseconds)
    {
      "rbsight #{label}" => rbsight(mode: :sample, interval: microseconds / 1e6),
      "stackprof #{label}" =>
        peer("stackprof") { |work| StackProf.run(mode: :wall, interval: microseconds, raw: true, &work) },
      "vernier #{label}" => peer("vernier") { |work| Vernier.profile(mode: :wall, interval: microseconds, &work) },
      "rperf #{label}" => peer("rperf") { |work| Rperf.start(mode: :wall, frequency: 1_000_000 / microseconds, &work) }
    }
  end

  CONTENDERS = {
    "plain" => Contender.new(nil, nil, :call.to_proc),
    "empty hook" => floor(c_calls: true),
    "empty hook, no C calls" => floor(c_calls: false),
    "ruby-prof" => peer("ruby-prof") { |work| RubyProf::Profile.profile(&work) },
    "rbsight trace" => rbsight(mode: :trace),
    "rbsight trace, no C calls" => rbsight(mode: :trace, c_calls: false),
    "rbsight sites" => rbsight(mode: :sites),
    "rbsight sites, no C calls" => rbsight(mode: :sites, c_calls: false),
    "rbsight" => rbsight(mode: :sample),
    "rbsight native" => rbsight(mode: :sample, native: true),
    **samplers("1ms", 1000),
    **samplers("100us", 100)
  }.freeze
end
