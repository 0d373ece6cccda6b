# frozen_string_literal: true

require_relative "diff_case"
require_relative "simulation"

# Figures are for one request, job or test.
class DiffWorkTest < DiffCase
  USERS = { "route" => "GET /users" }.freeze
  PING = { "route" => "GET /ping" }.freeze

  def sampled(...) = (@machine ||= Simulation.new(1)).sampled(...)
  def millis(result) = result.dig("totals", "time").values_at("before", "after").map { _1.fdiv(MS) }

  # `users` requests of `controller` + 1 ms, and `pings` of 1 ms; 1 ms of middleware for each.
  def server(users:, pings: 0, controller: 4, boot: 0)
    sampled([["App#controller", users * controller, USERS], ["App#view", users, USERS], ["App#ping", pings, PING],
             ["Lib#call", users + pings, { "route" => "(middleware)" }], ["App#boot", boot]],
            { USERS => users, PING => pings }.reject { _2.zero? })
  end

  def test_a_load_test_of_fixed_length_shows_the_slowdown
    runs = [server(users: 700), server(users: 300, controller: 12)]
    result = compare(*runs)
    assert_equal ["worse", ["route"], [6, 14]], [result["verdict"], result["per"], millis(result)]
    assert_equal %w[App#controller self], result["functions"].first.values_at("name", "cause")
    assert_equal 0, row(result, "App#view").dig("self", "change")
    [[], ["--label", "route=GET /users"], %w[--state running]].each do |filter|
      assert_equal 1, run_diff(*runs, *filter, "--fail-above", "5%").status, filter
    end
  end

  def test_neither_the_length_nor_the_mix_moves_the_result
    result = compare(server(users: 100, pings: 300, boot: 900), server(users: 900, pings: 10, boot: 900))
    assert_equal ["unchanged", [3, 3]], [result["verdict"], millis(result)]
    assert_equal [0], result["functions"].map { _1.dig("self", "change") }.uniq
  end

  def test_whole_runs_can_be_asked_for
    runs = [server(users: 100, boot: 100), server(users: 100, boot: 900)]
    assert_includes run_diff(*runs).out, "Left out is what ran outside them: 100 ms → 900 ms"
    assert_equal [700, 1500], millis(compare(*runs, "--whole-run"))
  end

  def test_a_route_on_one_side_is_listed_but_not_judged
    result = compare(server(users: 100), server(users: 100, pings: 5000))
    assert_equal ["unchanged", ["Left out, as not every run has them: GET /ping."]],
                 result.values_at("verdict", "notes")
    assert_equal ["GET /ping", { "before" => 0, "after" => 5000 }], result["by"].last.values_at("value", "entries")
    assert_refused run_diff(server(users: 9), server(users: 0, pings: 9), "--by", "route"),
                   /no value of that label in common/
  end

  def test_by_route
    runs = [[100, 24, 11], [250, 9, 2]].map do |users, controller, queries|
      event = { context: 1, kind: "sql", name: "SELECT", times: users * queries, duration_ns: 1, spans: [] }
      server(users:, controller:).merge(events: [event])
    end
    assert_match %r{^25.0 ms → 10.0 ms +-60.0% +\* +11 → 2 +100 → 250 +GET /users$},
                 run_diff(*runs, "--by", "route").out
    assert_refused run_diff(*runs, "--by", "rout"), /Did you mean route/, status: 2
  end

  def test_a_route_with_few_samples_is_within_its_sampling_error
    runs = [[400, 2], [1200, 6]].map do |users, pings|
      sampled([["App#view", users, USERS], ["App#ping", pings, PING]], { USERS => 100, PING => 2 })
    end
    assert_equal({ "GET /users" => true, "GET /ping" => false },
                 compare(*runs)["by"].to_h { [_1["value"], _1.dig("time", "significant")] })
  end

  def test_by_a_key_that_is_no_label
    rows = compare(server(users: 100), server(users: 50, controller: 9), "--by", "thread")["by"]
    assert_equal([["main", 6 * MS, 11 * MS]], rows.map { [_1["value"], *_1["time"].values_at("before", "after")] })
  end

  def test_the_outermost_unit_counts_so_that_more_jobs_in_a_request_are_a_change
    job = USERS.merge("job" => "Mail")
    runs = [[100, 100], [50, 150]].map do |requests, jobs|
      sampled([["App#controller", requests, USERS], ["App#mail", jobs * 2, job]], { USERS => requests, job => jobs })
    end
    assert_equal [3, 7], millis(compare(*runs))
    assert_equal [2, 2], millis(compare(*runs, "--by", "job"))
  end

  def test_a_label_of_ones_own_is_a_unit_unless_it_is_entered_once
    phase = { "phase" => "import" }
    item = phase.merge("item" => "row")
    runs = [[400, 1], [100, 4]].map do |rows, each|
      sampled([["App#row", rows * each, item]], { phase => 1, item => rows })
    end
    assert_equal([["item"], [1, 4]], compare(*runs).then { [_1["per"], millis(_1)] })
  end

  def test_the_same_tests_are_compared_with_all_that_is_around_them
    test = { "test" => "adds" }
    result = compare(*[100, 300].map { sampled([["App#boot", _1], ["App#add", 100, test]], { test => 1 }) })
    assert_equal ["worse", [], [200, 400]], [result["verdict"], result["per"], millis(result)]
  end

  def test_counts_for_each_request_are_exact_in_every_mode
    source = <<~RUBY
      def make(things) = things.each { _1.to_s }
      serve = -> { make([:a, 15] * ARGV[1].to_i) }
      serve.call
      ARGV[0].to_i.times { Rbsight.label(route: "GET /", &serve) }
    RUBY
    [["trace", "calls", /to_s/], ["memory", "allocations", /to_s|in Object#make/],
     ["sites", "calls", /to_s/]].each do |mode, metric, name|
      { "a" => %w[3000 10], "b" => %w[700 30] }.each do |file, arguments|
        assert_success rbsight("record", "-q", "-m", mode, "-o", file, write("serve.rb", source), *arguments)
      end
      result = JSON.parse(assert_success(rbsight("diff", "a", "b", "-f", "json")).out)
      counts = result["functions"].select { _1["name"].match?(name) }.map { _1.fetch(metric) }
      assert_equal [20, 60], %w[before after].map { |side| counts.sum { _1[side] } }, mode
    end
  end
end
