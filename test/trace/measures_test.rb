# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/tracing"

class TraceMeasuresTest < TestCase
  include Tracing

  # A binary tree of 2 ** 11 paths, in which each call allocates one object.
  BUSH = <<~RUBY
    def left(n) = n > 0 ? [left(n - 1), right(n - 1)] : [n]
    def right(n) = n > 0 ? [left(n - 1), right(n - 1)] : [n]
    left(10)
  RUBY

  def test_wall_time_includes_sleep_and_never_exceeds_the_clock
    started = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
    profile = trace { Work.nap(0.03) }
    elapsed = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond) - started

    assert_includes (29 * MS)..(elapsed * 1.02), json(profile).figure("Work.nap", "total_ns")
    assert_includes (29 * MS)..elapsed, profile.duration_ns
  end

  tag :real_frames
  def test_cpu_time_leaves_sleep_out
    report = json(trace(measure: :cpu) { Work.nap(0.1) && Work.spin(0.02) }, raw_times: true)

    assert_operator report.figure("Work.spin", "total_ns"), :>=, 19 * MS
    assert_operator report.figure("Work.nap", "total_ns"), :<, 50 * MS
  end

  tag :linux
  def test_user_and_system_time_are_told_apart
    user, system = %i[user system].map do |measure|
      json(trace(measure: measure, c_calls: false) do
        Work.around { spend(:utime) { 7**200_000 } }
        Work.inner { File.open("/dev/urandom") { |file| spend(:stime) { file.sysread(1 << 20) } } }
      end, raw_times: true)
    end

    assert_operator user.figure("Work.around", "total_ns"), :>, user.figure("Work.inner", "total_ns")
    assert_operator system.figure("Work.inner", "total_ns"), :>, system.figure("Work.around", "total_ns")
  end

  tag :linux
  def test_cycles_come_with_their_time
    skip "no invariant time-stamp counter" unless Native.invariant_tsc?
    nap = json(trace(measure: :cycles) { Work.nap(0.02) }).function("Work.nap")

    assert_operator nap["total_ns"], :>=, 19 * MS
    assert_includes 0.3..10, nap["total_cycles"].fdiv(nap["total_ns"])
  end

  def test_allocations_are_exact
    report = json(warm_allocations { Work.around { Work.allocate(300) || Work.inner { Work.allocate(700) } } })
    figures = %w[around inner allocate].map { report.function("Work.#{_1}") }

    assert_equal([[0, 1000], [0, 700], [1000, 1000]],
                 figures.map { _1.values_at("self_allocations", "total_allocations") })
    assert_empty figures.first.keys.grep(/_ns\z/)
  end

  def test_recursion_counts_once_in_a_total
    report = json(warm_allocations { Work.nest(5) { Work.allocate(100) } })

    assert_equal [6, 100], report.function("Work.nest").values_at("calls", "total_allocations")
  end

  def test_raw_times_are_the_corrected_times_plus_the_stated_overhead
    profile = trace { 20_000.times { Work.pair } }
    corrected, raw = [false, true].map { |raw_times| json(profile, raw_times: raw_times) }
    totals = [corrected, raw].map { |report| report["threads"].sum { _1["total_ns"] } }

    assert_operator corrected["overhead_ns"], :>, 0
    assert_equal totals.last, totals.first + corrected["overhead_ns"]
    assert_empty(corrected.functions.reject { _1["self_ns"].between?(0, _1["total_ns"]) })
  end

  def test_c_methods_count_toward_their_callers_when_left_out
    profile = trace(c_calls: false) { Work.nap(0.02) }
    nap = json(profile).function("Work.nap")

    refute_includes json(profile).names, "Kernel#sleep"
    assert_operator nap["self_ns"] + nap["wait_ns"], :>=, 19 * MS
    assert_includes text(profile, :flat), "C methods count toward their Ruby callers."
  end

  def test_past_the_node_limit_counts_stay_exact_and_nothing_is_lost
    whole, cut = %w[100000 200].map { profile_of(BUSH, "--measure", "allocations", "--max-nodes", _1, mode: :trace) }

    [whole, cut].each { assert_calls({ "Object#left" => 1024, "Object#right" => 1023 }, _1) }
    assert_empty whole.losses
    assert_operator cut.node_count, :<, 300
    assert_operator cut.losses.fetch("truncated_calls"), :>, 1000
    assert_operator json(cut).figure("(truncated)", "self_allocations"), :>, 1000
    assert_equal(*[whole, cut].map { json(_1).figure("(main)", "total_allocations") })
    assert_includes text(cut, :flat), "past the node limit (--max-nodes)"
  end

  private

  # The first run fills the VM's inline caches, which are objects too.
  def warm_allocations(&) = Array.new(2) { trace(measure: :allocations, &) }.last

  def spend(kind)
    stop = Process.times[kind] + 0.06
    yield while Process.times[kind] < stop
  end
end
