# frozen_string_literal: true

require_relative "diff_case"
require_relative "simulation"
require_relative "../../lib/rbsight/profile"
require_relative "../../lib/rbsight/diff/comparison"

class DiffStatisticsTest < DiffCase
  Statistics = Rbsight.const_get(:Diff)::Statistics
  PROGRAM = { "App#run App#load" => 200, "App#run App#parse" => 20, "App#run App#parse App#scan" => 30,
              "App#run App#parse App#scan String#scan" => 300, "App#run App#parse App#build" => 150,
              "App#run App#render" => 300 }.freeze

  def causes(result) = result["functions"].select { _1["cause"] }.map { _1.values_at("name", "cause") }
  def single(program, **options) = Simulation.new(1).run(program, **options)

  def repeats(seed, after, count: 8)
    machine = Simulation.new(seed, noise: 0.04)
    Array.new(count) { [machine.run(PROGRAM), machine.run(after)] }.transpose
  end

  def test_critical_values_are_those_of_the_tables
    { 1 => 12.706, 2 => 4.303, 5 => 2.571, 30 => 2.042, nil => 1.96 }.each do |freedom, expected|
      assert_in_delta expected, Statistics.critical(0.05) { Statistics.p_value(_1, freedom) }, 0.001
    end
  end

  def test_holm_stops_at_the_first_that_fails
    assert_equal %i[a b], Statistics.holm({ d: 0.04, a: 0.01, c: 0.03, b: 0.015 }, 0.05)
  end

  def test_repeats_of_one_program_seldom_differ
    assert_operator (1..200).count { compare(*repeats(_1, PROGRAM, count: 3))["significant"] }, :<=, 10
  end

  def test_repeats_find_a_change_and_the_method_that_makes_the_calls
    slower = PROGRAM.merge("App#run App#parse App#scan String#scan" => 600)
    found = (1..20).map { compare(*repeats(_1, slower)) }.select { _1["verdict"] == "worse" }
    assert_operator found.size, :>=, 16
    assert_equal [[%w[App#scan total]]], found.map { causes(_1) }.uniq
    assert(found.all? { _1["low"].positive? && _1["change"].between?(_1["low"], _1["high"]) })
  end

  def test_repeats_that_were_not_in_turns_are_noted
    machine = Simulation.new(2, noise: 0.01)
    before, after = [1, 1.2].map { |slowdown| Array.new(4) { machine.run(PROGRAM, slowdown:) } }
    assert_match(/not recorded in turns/, compare(before, after)["notes"].first)
    assert_equal "unchanged", compare(before, after, "--drift", "30%")["verdict"]
  end

  def test_single_runs_get_a_verdict_only_beyond_the_drift
    verdicts = [0.7, 0.8, 1.25, 1.4].map { compare(single(PROGRAM), single(PROGRAM, slowdown: _1))["verdict"] }
    assert_equal %w[better unchanged unchanged worse], verdicts
    assert_equal "worse", compare(single(PROGRAM), single(PROGRAM, slowdown: 1.25), "--drift", "10")["verdict"]
  end

  def test_single_runs_give_the_measured_change_with_its_sampling_error
    result = compare(single(PROGRAM), single(PROGRAM.merge("App#run App#load" => 425)))
    assert_equal({ "before" => 200 * MS, "after" => 425 * MS, "change" => 225 * MS, "error" => 25 * MS,
                   "significant" => false }, result.dig("functions", 0, "self"))
  end

  def test_two_causes_are_both_named_on_a_slower_machine
    slower = PROGRAM.merge("App#run App#load" => 900, "App#run App#parse App#build" => 600)
    assert_equal [%w[App#load self], %w[App#build self]],
                 causes(compare(single(PROGRAM), single(slower, slowdown: 1.1)))
  end

  def test_a_program_of_one_method_has_it_as_its_cause
    assert_equal [%w[App#load self]], causes(compare(*[100, 300].map { single({ "App#run App#load" => _1 }) }))
  end

  def test_counts_of_one_in_many_objects_allow_for_the_draw
    before, *afters = [100_000, 110_000, 200_000].map do |objects|
      document([["App#run", 0, 0]]).tap do |parts|
        parts[:meta].update("mode" => "memory", "measure" => "allocations")
        parts[:processes].each { _1[:details] = { "every" => 1000 } }
        amounts = %w[bytes allocations retained_bytes retained_objects].zip([objects * 40, objects, 0, 0]).to_h
        parts[:measurements] = { "stack" => 0, "context" => 0, **amounts }.transform_values { column([_1]) }
      end
    end
    assert_equal(%w[unchanged worse], afters.map { compare(before, _1)["verdict"] })
  end
end
