# frozen_string_literal: true

require_relative "sample_case"

# Time that a simpler sampler would miss. The totals come from clocks, so they hold on a busy machine too.
class SampleAllTheTimeTest < SampleCase
  SCHEDULER = File.expand_path("../programs/sample/scheduler.rb", __dir__)

  def setup
    need_usual_build
  end

  def test_fibers_wait_under_a_scheduler_and_not_in_an_enumerator
    profile = sampled(<<~RUBY, ruby_flags: ["-r", SCHEDULER])
      def slow = sleep(0.3)
      def fast = sleep(0.05)
      def parked(out) = out << 1
      def for_ever = sleep(600)
      Fiber.set_scheduler(scheduler = Scheduler.new)
      Fiber.schedule { $kept = Enumerator.new { parked(_1) }.tap(&:next); Rbsight.label(job: "slow") { slow } }
      20.times { Fiber.schedule { fast } }
      Fiber.schedule { for_ever }
      scheduler.run_for(0.4)
      exit!(0)
    RUBY

    assert_at_least 300, total(profile, "Object#slow", label: { "job" => "slow" }, state: :blocked)
    assert_at_least 1000, total(profile, "Object#fast", state: :blocked)
    assert_at_least 400, total(profile, "Object#for_ever", state: :blocked)
    assert_equal 0, total(profile, "Object#parked", state: :blocked)
  end

  def test_a_short_recording_has_its_time_and_no_more
    assert_success ruby(<<~RUBY, "-rrbsight", "-r", SPIN)
      def brief(deadline = cpu_now + 0.0015) = (nil while cpu_now < deadline)
      Rbsight::Profile.merge(Array.new(40) { Rbsight.profile(measure: :cpu) { brief } }).save("profile.rbsight")
    RUBY

    assert_at_least 45, total(saved, "Object#brief")
    assert_operator json(saved)["threads"].sum { _1["total_ns"] }, :<=, saved.duration_ns
  end

  def test_threads_shorter_than_the_interval_keep_their_time
    profile = sampled(<<~RUBY, "--interval", "20ms", "--measure", "cpu")
      def brief(deadline = cpu_now + 0.001) = (nil while cpu_now < deadline)
      400.times { Thread.new { brief }.join }
    RUBY

    assert_at_least 300, total(profile, "Object#brief")
  end

  def test_a_starved_process_waits_for_a_cpu
    profile = sampled(<<~RUBY)
      system("taskset", "-apc", File.read("/proc/self/stat").split[38], $$.to_s, out: File::NULL, exception: true)
      rivals = Array.new(2) { spawn("sh", "-c", "while :; do :; done") }
      def work = spin(0.2)
      work
      rivals.each { Process.kill(:KILL, _1) && Process.wait(_1) }
    RUBY
    states = json(profile, focus: /Object#work/)["states"]

    assert_in_epsilon 200 * MS, states["running_ns"], 0.2
    assert_at_least 200, states["cpu_wait_ns"]
  end

  def test_a_loop_that_never_waits_is_never_blocked
    states = json(sampled("stop = cpu_now + 0.3; File.exist?(__FILE__) while cpu_now < stop"))["states"]

    assert_operator states.fetch("blocked_ns", 0), :<, states["running_ns"] / 10
  end

  def test_c_code_that_sleeps_with_the_gvl
    build_waits
    profile = sampled("require './waits'; def stall = sleep_with_gvl(40_000); 10.times { spin(0.01); stall }",
                      "--interval", "10ms")

    assert_at_least 350, total(profile, "Object#stall", state: :blocked)
  end

  def test_a_library_s_own_thread_with_native_frames
    need_unwinder
    build_waits
    profile = sampled("require './waits'; burn_in_pthread", "--native", "--measure", "cpu")

    assert_at_least 150, total(profile, "burn")
    assert_includes json(profile)["threads"].map { _1["name"][/native thread/] }, "native thread"
  end
end
