# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/tracing"

class TraceRactorsTest < TestCase
  include Tracing

  def setup
    super
    skip "only the main Ractor is traced" unless traces_ractors?
  end

  def test_every_call_of_parallel_and_nested_ractors_is_counted
    profile = profile_from(<<~RUBY)
      profile = Rbsight.profile(mode: :trace) do
        Array.new(3) do
          Ractor.new do
            20_000.times { Work.pair }
            Thread.new { Fiber.new { Work.inner { Work.leaf } }.resume }.join
            Ractor.new { Work.other }.join
          end
        end.each(&:join)
        Work.other
      end
    RUBY

    assert_equal({ "pair" => 60_000, "pair > leaf" => 120_000, "inner" => 3, "inner > leaf" => 3, "other" => 4 },
                 work_paths(profile))
    assert_equal [{}, 10], [profile.losses, json(profile)["threads"].sum { _1["count"] }]
  end

  def test_a_ractor_has_its_time_and_its_labels
    profile = profile_from(<<~RUBY)
      profile = Rbsight.profile(mode: :trace) do
        Ractor.new { Rbsight.label(job: "a") { Work.nap(0.05); Fiber.new { Work.leaf }.resume }; Work.leaf }.join
      end
    RUBY

    assert_operator json(profile).figure("Work.nap", "total_ns"), :>=, 40 * MS
    assert_calls({ "Work.nap" => 1, "Work.leaf" => 1 }, profile, label: { job: "a" })
  end

  def test_a_ractor_that_outlives_recordings_and_pauses
    profile = profile_from(<<~RUBY)
      done = Ractor::Port.new
      serve = -> { Ractor.new(done) { |port| loop { Ractor.receive.times { Work.leaf }; port << 1 } } }
      work = ->(ractor, count) { ractor << count; done.receive }
      older = serve.call
      Rbsight.profile(mode: :trace) { work[older, 1] }
      work[older, 2]
      profile = Rbsight.profile(mode: :trace) do
        work[older, 4]
        Rbsight.pause
        newer = serve.call
        [older, newer].each { work[_1, 8] }
        Rbsight.resume
        [older, newer].each { work[_1, 16] }
      end
      work[older, 64]
    RUBY

    assert_equal [{ "leaf" => 36 }, {}], [work_paths(profile), profile.losses]
  end

  def test_hundreds_of_ractors_share_rows_and_are_let_go
    profile = profile_from(<<~RUBY)
      profile = Rbsight.profile(mode: :trace) do
        600.times { |n| Ractor.new(n) { |m| Thread.current.report_on_exception = false; m.odd? ? Work.fail : Work.leaf }.join rescue nil }
        sleep 0.01 until Ractor.count == 1
        Ractor.new {}.join
        GC.start
        abort "kept" if ObjectSpace.each_object(Ractor).count > 300
      end
    RUBY

    assert_equal({ "fail" => 300, "leaf" => 300 }, work_paths(profile))
    assert_equal([602, true], json(profile)["threads"].then { |rows| [rows.sum { _1["count"] }, rows.size < 300] })
  end

  def test_counts_by_method_stay_exact_past_the_node_limit
    profile = profile_from(<<~RUBY)
      profile = Rbsight.profile(mode: :trace, max_nodes: 100) do
        [30, 60, 200].map { Ractor.new(_1) { |depth| Work.nest(depth) { Work.leaf } } }.each(&:join)
      end
    RUBY

    assert_calls({ "Work.nest" => 293, "Work.leaf" => 3 }, profile)
  end

  def test_recordings_start_and_stop_while_ractors_run
    assert_equal "true\n", assert_success(ruby(<<~RUBY, "-W0", "-rrbsight")).out
      ractors = Array.new(2) do
        Ractor.new do
          loop { Class.new { def work = [1].map { _1.to_s } }.new.work && Ractor.new {}.join }
        end
      end
      counts = Array.new(5) do
        Rbsight.profile(mode: :trace) { GC.compact; Rbsight.pause; Rbsight.resume; sleep 0.005 }.node_count
      end
      p counts.all?(&:positive?)
    RUBY
  end
end
