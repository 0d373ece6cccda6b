# frozen_string_literal: true

require_relative "questions_case"

class SampleHoldersTest < QuestionsCase
  # Its threads are stuck for good, so it can record until all have been seen.
  def stuck(script, enough)
    skip "the public API does not tell of locks" if Native.layout_faults[:scheduler]
    assert_success workspace.ruby("-rrbsight", "-rmonitor", "-rjson", "-rstringio", write("stuck.rb", <<~RUBY))
      #{script.chomp}
      Thread.pass until (Thread.list - [Thread.current]).all?(&:stop?)
      100.times do
        Rbsight.start
        sleep 0.05
        found = JSON.parse(Rbsight.stop.save("profile.rbsight").report(:json, StringIO.new).string)
        break if #{enough}
      end
      exit!(0)
    RUBY
    json(saved)
  end

  def test_a_lock_names_its_holder_and_what_that_does_inside_another
    waits = stuck(<<~RUBY, "found['waits'].count { _1['holders'].any? } >= 2")["waits"]
      LOCK, INNER, TAKEN = Monitor.new, Mutex.new, Queue.new
      def refresh = INNER.synchronize { TAKEN << 1; sleep }
      def current = LOCK.synchronize { yield }
      Thread.new { Rbsight.label(job: "Refresh") { current { refresh } } }
      TAKEN.pop
      waiter = Thread.new { Rbsight.label(job: "Read") { current {} } }
      Thread.new { Rbsight.label(job: "Join") { waiter.join } }
    RUBY
    lock, join = %w[lock join].map { |kind| waits.find { _1["kind"] == kind } }

    assert_equal ["Object#current", 3], lock.values_at("function", "line")
    assert_equal([[2, "sleep", "Refresh"]], lock["holders"].map { _1.values_at("line", "kind", "label") })
    assert_equal([[3, "lock", "Read"]], join["holders"].map { _1.values_at("line", "kind", "label") })
    assert_match(/held by .*stuck.rb:2 \(asleep\) in Refresh/, report("-f", "waits", "--label", "job=Read"))
    refute_includes report("-f", "waits"), "Deadlock"
  end

  def test_a_deadlock_is_named
    found = stuck(<<~RUBY, "found['deadlocks'].any?")
      a, b, go = Mutex.new, Mutex.new, Queue.new
      one = Thread.new { a.synchronize { go.pop; b.lock } }
      two = Thread.new { b.synchronize { go.pop; a.lock } }
      Thread.pass until a.locked? && b.locked?
      2.times { go << 1 }
      Thread.pass until go.empty?
    RUBY

    assert_equal([[2, 3]], found["deadlocks"].map { |cycle| cycle.map { _1["line"] }.sort })
    assert_match(/^Deadlock: .* waits at \S*stuck.rb:\d for /, report("-f", "waits"))
  end

  def test_a_pool_names_those_that_have_its_connections
    waits = stuck(<<~RUBY, "found['waits'].any? { _1['holders'].any? }")["waits"]
      class ConnectionPool
        class TimedStack; def pop = (@queue ||= Queue.new([1])).pop; end
        def with = (@stack ||= TimedStack.new).pop && yield
      end
      pool, taken = ConnectionPool.new, Queue.new
      Thread.new { Rbsight.label(route: "hold") { pool.with { taken << 1; sleep } } }
      taken.pop
      Thread.new { Rbsight.label(route: "ping") { pool.with {} } }
    RUBY

    assert_equal([[6, "hold"]], waits.find { _1["kind"] == "pool" }["holders"].map { _1.values_at("line", "label") })
  end

  # The clocks are shared, and another thread's samples fall into a wait only if they are put there.
  def test_the_gvl_is_held_by_the_thread_that_runs_meanwhile
    tables = by_hand(<<~RUBY).tables
      Thread.new { Rbsight.label(route: "GET /export") { work(30) } }.join
      Rbsight.label(route: "GET /ping") { wait(0, 40) }
    RUBY
    starts = tables.timeline.fetch("start_ns")
    overlapping = tables.with(timeline: tables.timeline.merge("start_ns" => starts.at_least(30 * MS).choose(0, starts)))
    wait, = json(Rbsight::Profile.from_tables(overlapping), label: { route: "GET /ping" })["waits"]

    assert_equal ["gvl", 40 * MS], wait.values_at("kind", "total_ns")
    assert_equal([["GET /export", 30 * MS]], wait["holders"].map { _1.values_at("label", "total_ns") })
  end

  def test_waits_are_split_by_cause_and_line
    waits = json(by_hand("NATIVE.hand.wait(ns(30), ns(5))\nNATIVE.hand.wait(0, ns(10))"))["waits"]

    assert_equal([["io", 1, 30 * MS], ["gvl", 2, 10 * MS], ["gvl", 1, 5 * MS]],
                 waits.map { _1.values_at("kind", "line", "total_ns") })
  end
end
