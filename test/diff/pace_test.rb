# frozen_string_literal: true

require_relative "diff_case"
require_relative "simulation"

class DiffPaceTest < DiffCase
  PAIR = { "App#run App#hot" => 1000, "App#run App#other" => 600 }.freeze

  def machine = @machine ||= Simulation.new(1)
  def paced(...) = machine.paced_run(...)
  def adjusted(result) = %w[App#hot App#other].map { row(result, _1).dig("self", "adjusted").fdiv(MS).round(-1) }

  def test_a_slow_spell_under_one_method_is_no_change
    result = compare(paced(PAIR, [1, 1]), paced(PAIR, [1.8, 1]))
    assert_equal ["unchanged", [0, 0]], [result["verdict"], adjusted(result)]
    assert_equal [1000 * MS, 1800 * MS], row(result, "App#hot")["self"].values_at("before", "after")
  end

  def test_a_slowdown_comes_first_on_a_machine_that_got_faster
    result = compare(paced(PAIR, [1.2, 1.2]), paced(PAIR.merge("App#run App#hot" => 1200), [1, 1]))
    assert_equal ["App#hot", [240, 0]], [result.dig("functions", 0, "name"), adjusted(result)]
    assert_in_delta 1 / 1.2, result["speed"], 0.001
  end

  def test_a_change_of_everything_shows_in_single_runs
    result = compare(paced(PAIR, [1, 1]), paced(PAIR.transform_values { _1 * 3 / 2 }, [1, 1]))
    assert_equal ["worse", 0.5], result.values_at("verdict", "change")
  end

  def test_the_text_gives_the_total_at_the_same_speed
    assert_includes run_diff(paced(PAIR, [1, 1]), paced(PAIR, [2, 2])).out.tr("\n", " "),
                    "(+100.0%), or 0.0% at the same processor speed. That is within noise"
  end

  def test_waits_do_not_follow_the_pace
    program = { "App#run App#hot" => 1000, "App#run App#other Kernel#sleep" => 600 }
    result = compare(paced(program, [1, 1]), paced(program.merge(program.keys.last => 300), [2, 2]))
    assert_equal ["unchanged", 0], [result["verdict"], row(result, "App#other").dig("total", "adjusted")]
  end

  def test_each_process_has_its_own_pace
    before, after = [[1, 1], [1, 2]].map.with_index do |slowdowns, side|
      files = PAIR.zip(slowdowns).map { |one, slowdown| Native.encode(paced([one].to_h, [slowdown])) }
                  .map.with_index { |bytes, index| write("part#{side}#{index}", bytes) }
      workspace.path("side#{side}").tap { assert_success(rbsight("merge", "-o", _1, *files)) }
    end
    assert_equal [0, 0], adjusted(JSON.parse(assert_success(rbsight("diff", "-f", "json", before, after)).out))
  end

  def test_the_paces_of_another_processor_or_of_one_side_alone_are_not_used
    before = paced(PAIR, [1, 1])
    plain = paced(PAIR, [3, 1]).tap { _1[:processes][0].delete(:paces) }
    [paced(PAIR, [3, 1], processor: 2), plain].each { assert_equal "worse", compare(before, _1)["verdict"] }
  end
end
