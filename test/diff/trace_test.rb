# frozen_string_literal: true

require_relative "diff_case"

# Each call costs the tracer 10 µs, so these programs spend a tenth of their time on their own work.
class DiffTraceTest < DiffCase
  # `hot` and `cold` are thousands of calls, and `speed` how many times as long everything takes. `misjudged` is the
  # share of the tracer's cost that was left in the times.
  def traced(hot, cold, speed: 1, misjudged: 0, hot_ms: hot * speed)
    rows = [["App#run", 1, 0], ["App#run App#hot", 1, 0], ["App#run App#hot Integer#+", hot * 900, 0],
            ["App#run App#cold", 1, 0], ["App#run App#cold Integer#+", cold * 900, 0]]
    raw = [0, 0, hot_ms * 10 * MS, 0, cold * speed * 10 * MS]
    overhead = raw.map { (_1 * 0.9 * (1 - misjudged)).round }
    document(rows).tap do |parts|
      parts[:measurements].update("time" => column(raw.zip(overhead).map { |all, added| (all - added).round }),
                                  "overhead" => column(overhead))
    end
  end

  def outcome(result) = [result["verdict"], result.dig("functions", 0, "name")]

  def test_more_calls_tell_the_method_from_the_machine
    [1, 1.4, 0.9].each do |speed|
      result = compare(traced(600, 400), traced(720, 400, speed:))
      assert_equal %w[worse App#hot], outcome(result), speed
      assert_in_delta 0.12, result["change"], 0.01
    end
  end

  def test_they_put_it_first_even_when_the_time_fell
    assert_equal "App#hot", outcome(compare(traced(600, 400), traced(720, 400, speed: 0.7))).last
  end

  def test_more_of_everything_is_no_change_of_speed
    assert_in_delta 0.2, compare(traced(600, 400), traced(720, 480))["change"]
    assert_equal "unchanged", compare(traced(600, 400), traced(600, 400, speed: 1.2))["verdict"]
  end

  def test_only_the_calls_share_of_a_slower_run_counts
    assert_in_delta 0.2, compare(traced(600, 400), traced(720, 480, speed: 1.2))["change"]
  end

  def test_a_misjudged_cost_of_tracing_is_no_change
    assert_equal "unchanged", compare(traced(600, 400), traced(600, 400, misjudged: 0.3))["verdict"]
  end

  def test_a_loop_that_runs_until_a_deadline_makes_fewer_calls_on_a_slow_machine
    assert_equal "unchanged", compare(traced(600, 400), traced(540, 400, speed: 1.11, hot_ms: 600))["verdict"]
  end
end
