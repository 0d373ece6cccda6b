# frozen_string_literal: true

require_relative "../sample/sample_case"

# Counts of entries into labels, and events.
class EventsTest < SampleCase
  MODES = %i[sample trace sites memory].freeze
  QUERY = <<~RUBY
    def query(sql, seconds = 0)
      now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      Rbsight.const_get(:Native).note_event("sql", sql, :sqlite, now - seconds, now)
    end
  RUBY

  MODES.each do |mode|
    tag :usual_build if mode == :sites
    define_method(:"test_entries_are_counted_exactly_in_#{mode}_mode") do
      profile = sampled(<<~RUBY, mode: mode)
        3.times { Rbsight.label(route: "a") { 2.times { Rbsight.label(user: 7) {} } } }
        Thread.new { Rbsight.label(route: "b", user: 7) {} }.join
        Rbsight.pause
        Rbsight.label(route: "a") {}
        Rbsight.resume
        Process.wait(fork { Rbsight.label(route: "a") {} })
      RUBY

      assert_equal({ "a" => 4, "b" => 1 }, counts(profile, "route"))
      assert_equal({ "7" => 7 }, counts(profile, "user"))
      assert_equal({ "a" => 3, "b" => 1 }, counts(profile, "route", process: "main"))
      assert_equal({ "7" => 6 }, counts(profile, "user", label: { route: "a" }))
      assert_equal({ "a" => 4 }, counts(profile, "route", thread: "main")) unless mode == :sites
      assert_match(/requests +each +(p50 .* max +)?route\n(.*\n)*.* 4 +\S+( .+)? +a\n/, report("--by", "route"))
    end
  end

  tag :usual_build
  def test_the_warm_up_is_not_counted
    profile = sampled("#{QUERY}Rbsight.label(route: 'a') { query('SELECT 1') }", "--after", "10m", mode: :sites)

    assert_equal([[], []], profile.tables.then { [_1.entries, _1.events] })
  end

  def test_a_query_does_not_count_the_time_of_those_that_it_ran
    profile = sampled(<<~RUBY)
      START = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      def query(sql, from, to) = Rbsight.const_get(:Native).note_event("sql", sql, :sqlite, START + from, START + to)
      sleep 0.1
      query("EARLIER", 0.001, 0.005)
      query("PRAGMA", 0.021, 0.025)
      query("BEGIN", 0.02, 0.07)
      Fiber.new { query("ELSEWHERE", 0.03, 0.04) }.resume
      query("SELECT", 0.01, 0.08)
    RUBY

    assert_equal({ "EARLIER" => 4, "PRAGMA" => 4, "BEGIN" => 46, "ELSEWHERE" => 10, "SELECT" => 20 },
                 json(profile)["events"].to_h { [_1["name"], _1["total_ns"].fdiv(MS).round] })
  end

  def test_events_are_added_up_by_calling_line
    gem = write("gems/orm-1.0/orm.rb", QUERY)
    profile = sampled(<<~RUBY)
      require #{gem.inspect}
      def list = 5.times { query("SELECT * FROM posts WHERE id = \#{_1}"); spin(0.003) }
      2.times { Rbsight.label(route: "many") { list } }
      50.times { Rbsight.label(route: "other") { query("SELECT 'secret'") } }
      sleep 0.01
      query("UPDATE\\et\\xFF", 0.005)
    RUBY
    rows = json(profile)["events"].map { _1.values_at("name", "line", "count", "repeats", "n_plus_one") }

    assert_equal [["SELECT * FROM posts WHERE id = ?", 2, 10, 5.0, true], ["SELECT ?", 4, 50, 1.0, false],
                  ["UPDATE t\\xFF", 6, 1, nil, false]], rows.sort
    assert_in_delta 5 * MS, json(profile)["events"].first["total_ns"], 1000
    assert_match(/ 10 .* 5\.0 +N\+1\? program.rb:2\n +SELECT \* FROM posts/, report("-f", "events"))
    assert_equal [10], event_counts(profile, label: { route: "many" })
    assert_equal [10], event_counts(profile, focus: "Object#list")
    assert_equal [1, 50], event_counts(profile, ignore: "Object#list")
    assert_equal 61, json(profile, timeline: true)["event_spans"].size
  end

  def test_calling_lines_are_found_while_code_is_freed_and_moved
    profile = sampled(<<~RUBY)
      eval(#{QUERY.dump}, nil, "/gems/orm-1.0/orm.rb")
      20.times do |round|
        eval("query('SELECT 1')", nil, round.even? ? "/app/own.rb" : "/gems/other-1.0/other.rb")
        round % 5 == 4 ? GC.compact : GC.start
      end
    RUBY

    assert_equal({ "own.rb" => 10, "program.rb" => 10 },
                 json(profile)["events"].to_h { [File.basename(_1["file"]), _1["count"]] })
  end

  def test_past_the_limits_losses_are_counted
    profile = sampled(<<~RUBY, "--interval", "100ms")
      #{QUERY}
      100_003.times { query("SELECT 1") }
      10_004.times { Rbsight.label(id: _1) {} }
      Rbsight.label(id: "late") { query("SELECT 1") }
    RUBY

    assert_equal({ "entries_past_limit" => 6, "events_past_limit" => 1, "events_off_timeline" => 3 }, profile.losses)
    assert_equal [100_003], profile.tables.events.map(&:times)
  end

  private

  def event_counts(profile, **filters) = json(profile, **filters)["events"].map { _1["count"] }.sort
  def counts(profile, key, **filters) = json(profile, by: key, **filters).counts
end
