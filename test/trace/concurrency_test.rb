# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/tracing"

class TraceConcurrencyTest < TestCase
  include Tracing

  def test_thousands_of_fibers_share_one_root
    profile = trace { 3000.times { Fiber.new { Work.leaf }.resume } }

    assert_equal 3000, by_path(profile)["(fiber) > #{own_block} > Work.leaf"]
    assert_operator profile.node_count, :<, 30
  end

  tag :real_frames
  def test_thousands_of_threads_share_one_root_and_few_rows
    profile = trace { 2000.times { Thread.new { Work.leaf }.join } }
    threads = json(profile)["threads"].select { _1["name"].include?(File.basename(__FILE__)) }

    assert_equal 2000, by_path(profile)["(thread) > #{own_block} > Work.leaf"]
    assert_equal(2000, threads.sum { _1["count"] })
    assert_operator threads.size, :<, 500
    assert_equal 1, text(profile, :tree, limit: 0).scan("Work.leaf").size
  end

  def test_threads_are_found_by_the_name_they_end_with
    profile = trace do
      Thread.new { Work.pair && (Thread.current.name = "mailer") }.join
      Work.leaf
    end

    assert_calls({ "Work.leaf" => 2 }, profile, thread: "mailer")
    assert_calls({ "Work.leaf" => 1 }, profile, thread: "main")
  end

  def test_the_time_of_another_thread_is_wait
    report = json(trace { Work.around { Thread.new { Work.spin(0.03) }.join } }, raw_times: true)
    join = report.function("Thread#join")

    assert_operator join["wait_ns"], :>=, 25 * MS
    assert_equal join["total_ns"], join["self_ns"] + join["wait_ns"]
    assert_operator report.figure("Work.around", "total_ns"), :>=, join["total_ns"]
  end

  def test_a_lone_thread_does_not_wait
    nap = json(profile_from("profile = Rbsight.profile(mode: :trace) { Work.nap(0.02) }")).function("Kernel#sleep")

    assert_equal 0, nap["wait_ns"]
    assert_operator nap["self_ns"], :>=, 19 * MS
  end

  def test_a_suspended_fiber_adds_nothing_to_totals
    profile = trace do
      fiber = Fiber.new { Work.around { Fiber.yield } }.tap(&:resume)
      Work.nap(0.03)
      fiber.resume
    end
    report = json(profile, raw_times: true, thread: "main")

    assert_operator report.figure("Fiber.yield", "suspended_ns"), :>=, 29 * MS
    assert_operator report["threads"].sum { _1["total_ns"] }, :<=, report["duration_ns"] * 1.02
  end

  def test_allocations_belong_to_the_thread_or_fiber_that_made_them
    report = json(trace(measure: :allocations) do
      Work.around { Thread.new { Work.allocate(1000) }.join }
      Work.inner { Fiber.new { Work.allocate(2000) }.resume }
    end)

    assert_in_delta 3000, report.figure("Work.allocate", "self_allocations"), 20
    assert_operator %w[Work.around Work.inner].sum { report.figure(_1, "total_allocations") }, :<, 50
  end

  def test_labels_split_the_counts
    profile = trace do
      Rbsight.label(job: "a") { Work.leaf || Rbsight.label(step: 2) { Work.pair } }
      Rbsight.label(job: "b") { Work.leaf }
      Work.leaf
    end

    assert_calls({ "Work.leaf" => 5 }, profile)
    assert_calls({ "Work.leaf" => 3 }, profile, label: { job: "a" })
    assert_calls({ "Work.leaf" => 2 }, profile, label: { job: "a", step: 2 })
  end
end
