# frozen_string_literal: true

require_relative "sample_case"

class SampleStatesTest < SampleCase
  WORK_AND_NAP = "def work = spin(0.1)\ndef nap = sleep(0.2)\nwork\nnap\n"
  DEFLATE = <<~RUBY
    require "zlib"
    DATA_TO_PACK = Random.new(1).bytes(2_000_000)
    def pack(deadline) = (Zlib.deflate(DATA_TO_PACK) while cpu_now < deadline)
    Thread.new { pack(cpu_now + 0.2) }.join
  RUBY

  def test_running_and_blocked
    profile = sampled(WORK_AND_NAP)

    assert_at_least 50, total(profile, "Object#work", state: :running)
    assert_at_least 100, total(profile, "Object#nap", state: :blocked)
    assert_operator total(profile, "Object#work", state: :blocked), :<, total(profile, "Object#work", state: :running)
    assert_equal json(profile)["threads"].sum { _1["total_ns"] }, json(profile)["states"].values.sum
    assert_match(/% running, .*% blocked or asleep/, report)
  end

  def test_cpu_time_leaves_sleep_out
    profile = sampled(WORK_AND_NAP, "--measure", "cpu")

    assert_at_least 60, total(profile, "Object#work")
    assert_operator total(profile, "Object#nap"), :<, 30 * MS
  end

  def test_threads_wait_for_the_gvl
    profile = sampled("def work = spin(0.25)\nArray.new(2) { Thread.new { work } }.each(&:join)")

    assert_at_least 100, total(profile, "Object#work", state: :gvl_wait)
    assert_at_least 250, total(profile, "Object#work", state: :running)
    assert_includes json(profile, timeline: true)["timeline"]["spans"].map { _1["state"] }, "gvl_wait"
  end

  tag :thread_states
  def test_c_code_without_the_gvl_is_running
    assert_at_least 100, total(sampled(DEFLATE), "Zlib.deflate", state: :running)
  end

  tag :thread_states
  def test_c_code_without_the_gvl_uses_cpu_time
    assert_at_least 100, total(sampled(DEFLATE, "--measure", "cpu"), "Zlib.deflate")
  end

  def test_collections_are_counted_and_blamed
    result = ruby(<<~RUBY, "-rrbsight", "-r", SPIN)
      KEPT = Array.new(100_000) { Object.new }
      NATIVE = Rbsight.const_get(:Native)
      def litter(limit, ticks = NATIVE.ticks + 200) = ("x" * 100 while GC.count < limit || NATIVE.ticks < ticks)
      def collect(ticks = NATIVE.ticks + 50) = (GC.start while NATIVE.ticks < ticks)
      GC.disable
      Rbsight.start(interval: "200us")
      before = GC.count
      GC.enable
      litter(before + 20)
      collect
      GC.disable
      p GC.count - before
      Rbsight.stop.save("profile.rbsight")
    RUBY
    count = assert_success(result).out.to_i
    fields = json(saved, timeline: true)

    assert_equal count, fields["gc"]["count"]
    assert_includes 1..fields["gc"]["total_ns"], fields["gc"]["longest_pause_ns"]
    assert_includes fields["gc"]["triggers"].map { _1["name"] }, "Object#litter"
    assert_equal %w[collect litter], methods_in(saved, state: :gc)
    assert_equal fields["gc"]["longest_pause_ns"], fields["timeline"]["gc_pauses"].map { _1["duration_ns"] }.max
    assert_match(/% GC marking, .*% GC sweeping\.\nGC: #{count} collections.*\nGC time was triggered by /, report)
  end

  def test_text_reports_leave_idle_threads_out
    profile = sampled(<<~RUBY)
      def doze = sleep
      def work = spin(0.2)
      idler = Thread.new { doze }
      idler.name = "idler"
      sleep 0.01 until idler.stop?
      work
      sleep 0.5
    RUBY

    assert_match(/Left out: \d+ ms of idle waits \(idler\); --idle keeps them\./, report)
    refute_includes report("-f", "tree"), "Object#doze"
    assert_includes report("-f", "tree", "--idle"), "Object#doze"
    assert_equal([%w[doze], %w[work]], %w[idler main].map { methods_in(profile, thread: _1) })
  end

  def test_the_timeline_is_in_order
    sampled("spin\nsleep 0.1\nspin\nIO.select(nil, nil, nil, 0.1)\nspin")
    spans = JSON.parse(report("-f", "json", "--timeline")).dig("timeline", "spans")
    story = spans.filter_map { _1["function"][/spin|sleep|select/] }.chunk(&:itself).map(&:first)

    assert_equal %w[spin sleep spin select spin], story
    spans.each_cons(2) { |a, b| assert_operator a["start_ns"] + a["duration_ns"], :<=, b["start_ns"] }
    assert_at_least(50, spans.select { _1["function"] == "Kernel#sleep" }.sum { _1["duration_ns"] })
    refute_includes json(saved).fields, "timeline"
  end

  def test_the_profile_states_its_settings_and_cost
    fields = json(sampled("spin", "--interval", "0.5ms", "--no-signals"))

    assert_equal 500_000, fields["interval_ns"]
    assert_predicate fields["sampler_cpu_ns"], :positive?
    assert_match(/Sampling every 500 µs .* Without signals, samples fall on the next safepoint/, report)
  end

  def test_bad_options_are_refused_before_the_program_runs
    { %w[--interval 99us] => /from 100us to 1s, not 99us/, %w[--interval 2s] => /from 100us to 1s, not 2s/,
      %w[--interval 5] => /needs a unit/, %w[--interval=-1ms] => /interval/, %w[--measure cycles] => /wall.*cpu/,
      %w[--mode trace --interval 2ms] => /interval applies to sample mode/,
      %w[--mode trace --no-signals] => /signals applies to sample mode/ }.each do |flags, message|
      assert_refused run_sampled("puts 1", *flags), message, status: 2
    end
  end
end
