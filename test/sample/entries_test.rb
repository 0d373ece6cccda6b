# frozen_string_literal: true

require_relative "questions_case"

class SampleEntriesTest < QuestionsCase
  # 200 requests take 2 ms, and two of them 300 ms more.
  SHOP = <<~RUBY
    def usual = work(2)
    def rates = wait(240, 60)
    200.times { |i| Rbsight.label(route: "GET /users") { usual; rates if i % 100 == 50 } }
    Rbsight.label(route: "GET /ping") { work(1) }
  RUBY

  def test_percentiles_are_exact_while_every_entry_is_kept
    row = json(by_hand(SHOP), by: "route")["by"].first

    assert_equal [2, 2, 2, 302], milliseconds(row, "p50_ns", "p95_ns", "p99_ns", "max_ns")
    assert_match(%r{200  +5.00 ms  2.00 ms  2.00 ms  2.00 ms +302 ms  GET /users}, report("--by", "route"))
  end

  def test_many_entries_keep_their_percentiles_and_totals_in_bounded_space
    profile = by_hand(<<~RUBY)
      (1..150_000).to_a.shuffle(random: Random.new(1)).each { |us| Rbsight.label(job: "Mail") { wait(1 + us / 1000r) } }
    RUBY
    row = json(profile, by: "job")["by"].first
    slow = json(profile, slower_than: "p90", by: "job")["by"].first

    assert_operator profile.tables.count_of("entry"), :<=, 50_000
    assert_equal [150_000, 151 * MS], row.values_at("count", "max_ns")
    { "p50_ns" => 76, "p95_ns" => 143.5, "p99_ns" => 149.5 }.each { |p, ms| assert_in_epsilon ms * MS, row[p], 0.02 }
    assert_in_epsilon slow["count"] * (151 - (slow["count"] / 2000.0)) * MS, slow["total_ns"], 0.001
    assert_includes report("--slower-than", "p90"), "These are estimates"
  end

  def test_slower_than_keeps_the_samples_of_those_entries
    profile = by_hand(SHOP)

    assert_equal([4 * MS, 600 * MS], %w[usual rates].map { total(profile, "Object##{_1}", slower_than: "200ms") })
    assert_equal({ "GET /users" => 2 }, json(profile, slower_than: "200ms", by: "route").counts)
    assert_equal({ "GET /users" => 2, "GET /ping" => 1 }, json(profile, slower_than: "p99", by: "route").counts)
    assert_equal 1200 * MS, total(Rbsight::Profile.merge(profile, profile), "Object#rates", slower_than: "p99")
  end

  def test_a_limit_that_keeps_nothing_is_explained
    profile = by_hand(SHOP)

    assert_match(/slowest took 302 ms/, assert_raises(Rbsight::Error) { profile.filter(slower_than: "1s") }.message)
    assert_match(/needs a unit/, assert_raises(ArgumentError) { profile.filter(slower_than: "200") }.message)
    assert_match(/below p100/, assert_raises(ArgumentError) { profile.filter(slower_than: "p100") }.message)
  end

  def test_slowest_says_what_the_tail_does
    by_hand(SHOP.sub("wait(240, 60)", "NATIVE.hand.wait(ns(240), ns(60))"))
    text = report("-f", "slowest")

    assert_match(%r{^ *302 ms  2.00 ms  60.0 ms +0 +0 +0  240 ms +100 ms  GET /users  \S*shop.rb:2$}, text)
    assert_match(%r{The slowest 1% of GET /users take 300 ms more than the median: 240 ms .* at \S*shop.rb:2, 60.0 ms},
                 text)
    assert_equal text, report("-f", "slowest", "--min-percent", "1")
  end

  def test_findings_name_a_tail_and_are_silent_without_one
    tail, even = [SHOP, "40.times { Rbsight.label(job: 'Mail') { wait(30) } }"].map do |script|
      require "rbsight/report/formats"
      require "rbsight/report/findings"
      reports = Rbsight.const_get(:Report)
      reports::Findings.new(reports::View.new(by_hand(script).tables)).to_a(%i[tail lock gvl gc slow_require])
    end

    assert_equal([[:tail, %w[-f slowest]]], tail.map { [_1.kind, _1.flags] })
    assert_empty even
  end

  def test_a_request_has_the_time_of_its_middleware
    profile = by_hand(<<~RUBY)
      integrations = Rbsight.const_get(:Integrations)
      integrations.load("requests")
      requests = integrations::Requests
      requests.expect_routes
      env = { "REQUEST_METHOD" => "GET" }
      requests.serve(env) do |outer|
        Rbsight.label(outer) { wait(0, 8); GC.start; requests.route(env, "/a") { Rbsight.label(_1) { work(3) } }; work(1); [200, {}, []] }
      end
    RUBY
    rows = json(profile, by: "route")["by"].to_h { [_1["value"], _1.values_at("total_ns", "max_ns")] }

    assert_equal({ "GET /a" => [12 * MS, 12 * MS] }, rows)
  end

  def test_a_long_entry_keeps_its_shares
    profile = by_hand(<<~RUBY)
      def early = work(15_000)
      def late = work(5000)
      work(3000)
      Rbsight.label(job: "Import") { early; late }
    RUBY

    assert_in_epsilon 15_000 * MS, total(profile, "Object#early", slower_than: "1s"), 0.03
    assert_equal({ "running_ns" => 20_000 * MS }, json(profile, slower_than: "1s")["states"])
  end

  def test_a_range_of_time_cuts_samples_and_entries
    profile = by_hand("def a = wait(100)\ndef b = wait(100)\n%i[a b].each { |m| Rbsight.label(job: m) { send(m) } }")

    assert_equal([25 * MS, 50 * MS], %w[a b].map { total(profile, "Object##{_1}", from: "75ms", to: "150ms") })
    assert_equal({ "b" => 1 }, json(profile, from: "75ms", by: "job").counts)
    assert_nil json(profile, from: "75ms")["samples"]
    refute_match(/\d samples/, text(profile, :flat, from: "75ms"))
    assert_match(/nothing in that range/, assert_raises(Rbsight::Error) { profile.filter(from: "1h") }.message)
    assert_raises(ArgumentError) { profile.filter(from: "2s", to: "1s") }
  end

  def test_a_label_is_found_by_its_value_or_a_part_or_a_pattern
    profile = by_hand("['GET /a', 'GET /a/:id', 'PUT /b (x)', 12].each { |r| Rbsight.label(route: r) { work(1) } }")
    found = ->(given) { json(profile, label: { route: given }, by: "route").counts.keys.sort }

    assert_equal [["GET /a"], ["GET /a", "GET /a/:id"], ["PUT /b (x)"], ["GET /a", "PUT /b (x)"], ["12"]],
                 ["GET /a", "GET", "b (x", "a$|^PUT", /2/].map(&found)
    assert_raises(Rbsight::Error) { found.call("1") }
  end
end
