# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/tracing"

# Starting, stopping and pausing.
class TraceControlTest < TestCase
  include Tracing

  def test_the_block_is_the_root_and_rbsight_is_absent
    profile = trace do
      Work.pair
      Rbsight.label(job: "a") { Work.leaf }
      Rbsight.recording?
      Rbsight.pause
      Rbsight.resume
    end

    top = "(profiled block) > #{own_block}"

    assert_equal({ "(profiled block)" => 0, top => 1, "#{top} > Work.pair" => 1, "#{top} > Work.pair > Work.leaf" => 2,
                   "#{top} > #{own_block}" => 1, "#{top} > #{own_block} > Work.leaf" => 1 },
                 by_path(profile).select { |path, _| path.start_with?("(profiled block)", "(main)") })
  end

  def test_rbsight_is_absent_between_start_and_stop
    profile = profile_from("Rbsight.start(mode: :trace); Work.leaf; Rbsight.paused?; profile = Rbsight.stop")

    assert_equal({ "(main)" => 0, "(main) > Work.leaf" => 1 }, by_path(profile))
  end

  tag :calls_in_progress
  def test_calls_in_progress_at_the_start_are_in_the_tree_but_not_counted
    Work.around do
      Work.inner { Rbsight.start(mode: :trace) }
      Work.leaf
    end
    Work.other

    assert_equal({ "around" => 0, "around > inner" => 0, "around > leaf" => 1, "other" => 1 }, work_paths(Rbsight.stop))
  end

  def test_stopping_deeper_than_the_start_closes_the_open_calls
    Rbsight.start(mode: :trace)
    profile = Work.around { Work.inner { Work.nap(0.01) && Rbsight.stop } }

    assert_equal({ "around" => 1, "around > inner" => 1, "around > inner > nap" => 1 }, work_paths(profile))
    assert_operator json(profile, raw_times: true).figure("Work.around", "total_ns"), :>=, 9 * MS
  end

  def test_starting_and_stopping_in_other_threads_and_fibers
    Thread.new { Rbsight.start(mode: :trace) }.join
    Work.pair

    assert_equal({ "pair" => 1, "pair > leaf" => 2 }, work_paths(Fiber.new { Rbsight.stop }.resume))
  end

  tag :calls_in_progress
  def test_a_fiber_suspended_before_the_start_keeps_its_callers
    fiber = Fiber.new { Work.around { Fiber.yield || Work.leaf } }.tap(&:resume)

    assert_equal({ "around" => 0, "around > leaf" => 1 }, work_paths(trace { fiber.resume }))
  end

  tag :calls_in_progress
  def test_a_thread_blocked_before_the_start_keeps_its_callers
    queue = Queue.new
    thread = Thread.new { Work.around { queue.pop && Work.leaf } }
    Thread.pass until thread.stop?

    assert_equal({ "around" => 0, "around > leaf" => 1 }, work_paths(trace { (queue << 1) && thread.join }))
  end

  tag :calls_in_progress
  def test_nothing_is_counted_while_paused
    profile = trace(measure: :allocations) do
      Work.around do
        Rbsight.pause
        Work.allocate(1000)
        Rbsight.resume
        Work.leaf
      end
    end

    assert_equal({ "around" => 1, "around > leaf" => 1 }, work_paths(profile))
    assert_operator json(profile).figure("(profiled block)", "total_allocations"), :<, 50
  end

  tag :calls_in_progress
  def test_resuming_at_another_depth
    profile = trace do
      Work.around { Rbsight.pause }
      Work.inner { Rbsight.resume || Work.leaf }
      Work.other
    end

    assert_equal({ "around" => 1, "inner" => 0, "inner > leaf" => 1, "other" => 1 }, work_paths(profile))
  end

  tag :public_api
  def test_the_block_stays_the_root_after_a_pause_on_the_public_api
    profile = profile_from(<<~RUBY, env: { "RBSIGHT_PUBLIC_API" => "1" })
      profile = Rbsight.profile(mode: :trace) { Work.leaf; Rbsight.pause; Rbsight.resume; Work.leaf }
    RUBY

    assert_equal({ "(profiled block)" => 0, "(profiled block) > block in <main>" => 1,
                   "(profiled block) > block in <main> > Work.leaf" => 1, "(profiled block) > Work.leaf" => 1 },
                 by_path(profile))
  end

  def test_pause_and_resume_do_not_nest
    Rbsight.start(mode: :trace)
    states = %i[resume pause pause resume pause].map { Rbsight.public_send(_1) || Rbsight.paused? }
    Work.leaf

    assert_equal [false, true, true, false, true], states
    assert_empty work_paths(Rbsight.stop)
    refute_predicate Rbsight, :paused?
  end

  def test_an_exception_reaches_the_caller
    assert_equal "from the block", assert_raises(IOError) { trace { Work.fail } }.message
    assert_left_clean
  end

  def test_break_and_throw_reach_the_caller
    assert_equal :broke, Rbsight.profile(mode: :trace) { break :broke }
    assert_equal :thrown, catch(:out) { trace { throw :out, :thrown } }
    assert_left_clean
  end

  def test_killing_the_thread_of_the_block_ends_the_recording
    Thread.new { trace { Thread.current.kill } }.join
    assert_left_clean
  end

  def test_each_recording_starts_afresh
    first = trace { Work.pair }
    second = trace(c_calls: false, measure: :cpu) { Work.other }

    assert_equal([{ "pair" => 1, "pair > leaf" => 2 }, { "other" => 1 }], [first, second].map { work_paths(_1) })
  end

  def test_misuse_is_refused_and_spares_the_running_recording
    %i[stop pause resume].each do |action|
      assert_match "nothing is being recorded", assert_raises(Rbsight::Error) { Rbsight.public_send(action) }.message
    end
    errors = []
    profile = trace do
      errors << assert_raises(Rbsight::Error) { Rbsight.start(mode: :trace) }
      errors << assert_raises(Rbsight::Error) { trace { Work.other } }
      errors << assert_raises(Rbsight::Error) { Rbsight.stop }
      Work.leaf
    end

    assert_match(/already running.*already running.*ends with the block/, errors.join(" "))
    assert_equal({ "leaf" => 1 }, work_paths(profile))
    assert_empty json(profile).names.grep(/\ARbsight/)
  end

  def test_bad_options_are_refused
    { { mesure: :cpu } => "Did you mean measure?", { measure: :wal } => "Did you mean wall?",
      { max_nodes: 5 } => "from 100 to", { c_calls: "maybe" } => "true or false" }.each do |options, message|
      assert_includes assert_raises(ArgumentError) { Rbsight.start(mode: :trace, **options) }.message, message
    end
    assert_raises(ArgumentError) { Rbsight.profile(mode: :trace) }
    assert_left_clean
  end

  private

  def assert_left_clean
    refute_predicate Rbsight, :recording?
    assert_equal({ "leaf" => 1 }, work_paths(trace { Work.leaf }))
  end
end
