# frozen_string_literal: true

require_relative "diff_case"
require_relative "simulation"
require_relative "../../lib/rbsight/diff/student"

class DiffNoiseTest < DiffCase
  # Ten seconds, of which App#hot has three, and thirty small methods have two.
  PROGRAM = { "App#run App#wrap App#hot" => 1200, "App#run App#wrap App#hot Array#sort" => 1800,
              "App#run App#parse" => 2000, "App#run App#parse Array#sort" => 500, "App#run Lib#load" => 2500,
              **(1..30).to_h { ["App#run App#small#{_1}", 20 + (3 * _1)] } }.freeze
  FEW = { "App#run App#hot" => 2000, "App#run App#parse" => 500, "App#run Lib#load" => 500 }.freeze

  def machine = @machine ||= Simulation.new(1)
  def scaled(program, pattern, factor) = program.merge(program.keys.grep(pattern).to_h { [_1, program[_1] * factor] })

  def trials(count, before, after = before, runs: 1, **options)
    Array.new(count) do
      compare(*Array.new(runs) { [before, after].map { |program| machine.run(program, **options) } }.transpose)
    end
  end

  def assert_mostly(results, &) = assert_operator(results.count(&) * 20, :>=, results.size * 19)
  def refute_alarms(results) = assert_mostly(results) { !_1["significant"] }
  def hot_first?(result) = result.dig("functions", 0, "name") == "App#hot"

  def test_many_methods_raise_no_alarm = refute_alarms(trials(40, PROGRAM))
  def test_nor_do_methods_that_run_one_after_another = refute_alarms(trials(60, FEW, turns: false))
  def test_nor_does_sleep_beside_work = refute_alarms(trials(60, FEW.merge("App#run Kernel#sleep" => 3000)))
  def test_nor_does_a_short_run = refute_alarms(trials(40, scaled(PROGRAM, //, 0.02)))
  def test_nor_do_repeated_runs = refute_alarms(trials(40, FEW, runs: 3))

  def test_a_planted_slowdown_comes_first
    assert_mostly(trials(20, PROGRAM, scaled(PROGRAM, /hot/, 1.2))) { hot_first?(_1) }
  end

  def test_on_a_steady_machine_one_run_of_a_small_program_shows_a_fifth_more
    [FEW, FEW.except("App#run Lib#load")].product([true, false]) do |program, turns|
      short = scaled(program, //, 0.5)
      refute_alarms(trials(20, short, turns:, drift: 0.03))
      results = trials(20, short, scaled(short, /hot/, 1.2), turns:, drift: 0.03)
      assert_mostly(results) { hot_first?(_1) && _1["verdict"] == "worse" && _1["change"] > 0.05 }
    end
  end

  def test_twice_the_time_is_put_down_to_the_machine_only_if_several_methods_share_it
    results = [FEW, FEW.slice("App#run App#hot")].flat_map { trials(1, _1, scaled(_1, //, 2), drift: 0.01) }
    assert_equal(%w[unchanged worse], results.map { _1["verdict"] })
  end

  def test_a_longer_sleep_is_not_put_down_to_the_machine
    program = { "App#run App#hot Kernel#sleep" => 500, "App#run App#parse Kernel#sleep" => 300 }
    result, = trials(1, program, scaled(program, /hot/, 1.2))
    assert_equal ["worse", "App#hot"], [result["verdict"], result.dig("functions", 0, "name")]
    assert_in_delta 0.125, result["change"], 0.01
  end

  def test_three_runs_make_it_significant
    results = trials(20, PROGRAM, scaled(PROGRAM, /hot/, 1.2), runs: 3)
    assert_mostly(results) { hot_first?(_1) && _1["verdict"] == "worse" }
    assert_in_delta 0.06, results.sum { _1["change"] } / results.size, 0.01
  end

  def test_a_method_that_is_most_of_the_program_is_not_taken_for_the_machine
    assert_mostly(trials(40, FEW, scaled(FEW, /hot/, 1.2), runs: 3)) { hot_first?(_1) }
  end

  def test_a_method_that_got_faster
    assert_mostly(trials(20, FEW, scaled(FEW, /hot/, 0.5))) { hot_first?(_1) && _1["verdict"] == "better" }
  end

  def test_two_changes_are_both_found
    result, = trials(1, PROGRAM, scaled(scaled(PROGRAM, /load/, 0.5), /small30/, 5))
    assert_equal(%w[Lib#load App#small30], result["functions"].select { _1["cause"] }.map { _1["name"] })
  end

  def test_a_change_of_everything_needs_repeated_runs_or_a_steady_machine
    before, after = [1, 1.1].map { |factor| Array.new(4) { machine.run(scaled(PROGRAM, //, factor), drift: 0.02) } }
    assert_equal "unchanged", compare(before.first, after.first)["verdict"]
    [compare(before, after), compare(before.first, after.first, "--drift", "3%")].each do |result|
      assert_equal ["worse", 1], result.values_at("verdict", "speed")
      assert_in_delta 0.1, result["change"], 0.035
    end
  end

  def test_the_spread_of_repeated_runs_excuses_an_unsteady_method
    before, after = [[1, 2, 1], [2, 1, 2.2]].map { |all| all.map { machine.run(scaled(FEW, /parse/, _1)) } }
    assert compare(before.first, after.first)["significant"]
    refute compare(before, after)["significant"]
  end

  def test_critical_values_are_those_of_the_tables
    student = Rbsight.const_get(:Diff)::Student
    { 1 => 12.706, 2 => 4.303, 5 => 2.571, 14 => 2.145, nil => 1.960 }.each do |freedom, value|
      assert_in_delta value, student.critical(0.05, freedom), 0.001
    end
  end
end
