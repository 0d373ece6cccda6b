# frozen_string_literal: true

require_relative "diff_case"
require_relative "simulation"
require_relative "../../lib/rbsight/profile"
require_relative "../../lib/rbsight/diff/comparison"
require_relative "../../lib/rbsight/diff/summary"
require_relative "../../lib/rbsight/cli/turns"

# The loop of `rbsight compare`, on a simulated machine with a clock of its own.
class TurnsTest < DiffCase
  Diff = Rbsight.const_get(:Diff)
  Turns = Rbsight.const_get(:CLI)::Turns
  PROGRAM = { "App#run App#parse" => 400, "App#run App#render" => 600 }.freeze

  # Each run takes a second of the clock. The block gives the machine's slowdown at the nth run.
  def turns(seed: 1, noise: 0.05, parse: 400, max_seconds: 60, threshold: nil)
    machine = Simulation.new(seed, noise:)
    @order = []
    runner = lambda do |side|
      slowdown = block_given? ? yield(@order.size) : 1
      @order << side
      parts = machine.run(side == :after ? PROGRAM.merge("App#run App#parse" => parse) : PROGRAM, slowdown:)
      Diff::Run.new(side.name,
                    Rbsight::Profile.from_document(Native.decode(Native.encode(parts))).tables)
    end
    compare = ->(before, after, look) { Diff::Comparison.new(Diff::Inputs.new(before, after), look:) }
    Turns.new(runner:, compare:, max_seconds:, threshold:, clock: -> { @order.size }).run { nil }
  end

  def sentence(result) = Diff::Summary.new(*result).verdict

  def test_the_order_is_balanced_after_a_warm_up_that_does_not_count
    comparison, = turns(noise: 0.3, max_seconds: 11) { _1 < 2 ? 100 : 1 }
    assert_equal %i[before after after before before after after before before after], @order
    assert_operator comparison.main.total.before, :<, 3000 * MS
  end

  def test_looking_after_every_pair_raises_few_false_alarms
    alarms = (1..200).count { turns(seed: _1, noise: 0.1, max_seconds: 40).first.verdict != :unchanged }
    assert_operator alarms, :<=, 10
  end

  def test_a_machine_that_slows_down_favours_neither
    assert_equal :unchanged, turns(noise: 0.005) { 1 + (_1 * 0.03) }.first.verdict
  end

  def test_ten_percent_are_found_with_their_method_and_a_true_interval
    results = (1..20).map { turns(seed: _1, parse: 500, noise: 0.04).first }
    found = results.select { _1.verdict == :worse && _1.rows.first.function.name == "App#parse" }
    assert_operator found.size, :>=, 18
    assert_operator results.count { 0.1.between?(*_1.main.interval) }, :>=, 19
  end

  def test_a_clear_change_stops_early
    result = turns(parse: 1400, noise: 0.01)
    assert_match(/\ASlower by \d+\.\d%, between \+\d+\.\d% and \+\d+\.\d%\.\z/, sentence(result))
    assert_operator @order.size, :<=, 12
  end

  def test_equal_commands_stop_early_on_a_steady_machine
    assert_match(/\ANo change beyond [01]\.\d%\.\z/, sentence(turns(noise: 0.005)))
    assert_operator @order.size, :<, 30
  end

  def test_a_gate_needs_only_to_know_which_side_of_it_the_change_is
    turns(threshold: 0.2)
    assert_operator @order.size, :<, 30
  end

  def test_an_open_question_says_how_long_it_would_take
    result = turns(noise: 0.1, max_seconds: 20)
    assert_match(/\ACannot tell: between -\d+\.\d% and \+\d+\.\d%\.\z/, sentence(result))
    assert_equal 20, @order.size
    assert_operator result.last.more_seconds, :>, 20
  end

  def test_without_time_for_more_the_warm_up_is_compared
    assert_equal :worse, turns(parse: 3000, max_seconds: 1).first.verdict
    assert_equal 2, @order.size
  end

  def test_ctrl_c_reports_the_whole_pairs
    comparison, outlook = turns(noise: 0.2) { _1 == 13 ? raise(Interrupt) : 1 }
    assert_equal [5, 5, true], [comparison.inputs.before.size, comparison.inputs.after.size, outlook.interrupted]
    assert_raises(Interrupt) { turns { raise Interrupt } }
  end
end
