# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/samples"

class JitReportTest < TestCase
  include Samples

  def test_reasons_are_listed_largest_first_at_the_innermost_line_of_ruby
    profile = jit([[300, "sum@app.rb:4 > Integer#*", "vm", "big_integer"], [200, "sum@app.rb:4", "jit"],
                   [400, "scan@app.rb:9", "interpreter", "called_once"], [100, "scan@app.rb:8", "vm", "called_once"]])

    assert_equal [["scan", 9, "called_once", 500], ["sum", 4, "big_integer", 300]], reasons(profile)
    assert_match(/^50.0%  never compiled: called once\nYJIT compiles .*\n.*\n500 ms +50.0%  scan  \S*app.rb:9$/,
                 text(profile, :jit))
    assert_match(/^50.0% of the running time misses YJIT at \S*app.rb:9 \(never compiled: called once\)/,
                 text(profile, :flat))
  end

  def test_a_first_call_is_not_taken_for_the_only_one
    first = [10, "a@app.rb:2", "interpreter", "called_once"]

    assert_equal [["a", 2, "few_calls", 30]], reasons(jit([first, [20, "a@app.rb:2", "interpreter", "few_calls"]]))
    assert_equal [["a", 2, "warming_up", 10]], reasons(jit([first, [20, "a@app.rb:2", "jit"]]))
  end

  def test_an_exit_has_its_first_line_and_no_reason_unless_an_overflow_was_seen
    rows = [[10, "a@app.rb:3", "side_exit", "side_exit"], [50, "a@app.rb:7", "side_exit", "side_exit"]]

    assert_equal [["a", 3, "side_exit", 60]], reasons(jit(rows))
    assert_includes text(jit(rows), :jit), "leaves JIT code: reason unknown"
    assert_equal [["a", 4, "overflow", 65]], reasons(jit([*rows, [5, "a@app.rb:4", "vm", "overflow"]]))
    assert_equal "side_exit_or_late", reasons(jit(rows, jit: "ZJIT")).dig(0, 2)
  end

  def test_a_rare_lookup_does_not_make_a_call_megamorphic
    kinds = [1, 40].map do |time|
      reasons(jit([[time, "a@app.rb:3", "lookup", "megamorphic"], [60, "a@app.rb:3", "vm", "dynamic_call"]]))
    end

    assert_equal [[["a", 3, "dynamic_call", 61]], [["a", 3, "megamorphic", 100]]], kinds
  end

  def test_a_refusal_gets_a_reason_only_if_the_counters_allow_just_one
    told = [{ jit_cold_methods: 2, jit_failures: 0 }, { jit_cold_methods: 0, jit_failures: 9 },
            { jit_cold_methods: 2, jit_failures: 9 }, { jit_cold_methods: 2 }, {}].map do |details|
      reasons(jit([[10, "a@app.rb:2", "interpreter", "refused"]], details:)).dig(0, 2)
    end

    assert_equal %w[cold out_of_memory refused refused refused], told
  end

  def test_compiling_counts_toward_the_constant_that_causes_it
    profile = jit([[30, "read@app.rb:9", "compiler", "stale_constant"], [60, "read@app.rb:9", "compiler", "compiling"],
                   [1, "flip@app.rb:5 > Module#const_set", "vm"], [9, "load@gem/lib.rb:2 > Module#const_set", "vm"]])

    assert_equal [["read", 9, "stale_constant", 90]], reasons(profile)
    assert_match(/Samples saw a constant change at \S*app.rb:5\./, text(profile, :jit))
  end

  def test_small_or_routine_reasons_are_no_finding
    profile = jit([[900, "a@app.rb:2", "compiler", "compiling"], [40, "b@app.rb:5", "vm", "keyword_splat"]])

    refute_includes text(profile, :flat), "-f jit"
  end

  def test_every_reason_that_is_recorded_has_words
    source = File.expand_path("../../ext/rbsight/recording/contexts.c", __dir__)
    skip "this copy has no C sources" unless File.exist?(source)
    recorded = File.read(source).scan(/\[RS_JIT_REASON_\w+\] = "(\w+)"/).flatten
    manual = File.read(File.expand_path("../../docs/jit.md", __dir__), encoding: "UTF-8")

    refute_empty recorded
    recorded.each do |reason|
      refute_match(/%<|does not say why/, text(jit([[10, "a@app.rb:2", "vm", reason]]), :jit), reason)
      assert_includes manual, "`#{reason}`"
    end
  end

  def test_what_is_missing_is_said
    rows = [[10, "a@app.rb:2", "interpreter"]]
    older = samples([["main", "running", 10, "a@app.rb:2", {}, { tier: "interpreter" }]], jit: "YJIT")

    assert_includes text(jit(rows, jit: nil), :jit), "No JIT was on."
    assert_includes text(jit(rows, details: { ruby_has_symbols: false }), :jit), "only the interpreter's time"
    assert_includes text(samples([["main", "running", 10, "a@app.rb:2"]]), :jit), "That needs signals"
    assert_match(/interpreted: reason unknown.*kept no reasons/m, text(older, :jit))
  end

  private

  # From rows of [milliseconds, stack, tier, reason].
  def jit(rows, jit: "YJIT", details: {})
    rows = rows.map { |time, stack, tier, jit_reason| ["main", "running", time, stack, {}, { tier:, jit_reason: }] }
    samples(rows.each { _1.last.compact! }, jit:, details: { jit_reasons: true, **details })
  end

  def reasons(profile)
    json(profile)["jit"]["reasons"].map { [*_1.values_at("function", "line", "reason"), _1["time_ns"] / Samples::MS] }
  end
end
