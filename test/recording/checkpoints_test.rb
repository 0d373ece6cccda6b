# frozen_string_literal: true

require_relative "../test_helper"

# What is left of a traced or memory-profiled process that is killed. test/sample has the same for the sampler.
class CheckpointsTest < TestCase
  parallelize_me!

  PRELUDE = <<~'RUBY'
    Kept = Class.new
    def keep = ($kept ||= []) << Kept.new
    def drop = Kept.new
    def checkpoint? = Dir.children(ENV["RBSIGHT_SPOOL"]).any?(/\A#{$$}-.*\.rbsight\z/)
    def nap = (sleep 0.02 until checkpoint?)
    def work = 300.times { keep && drop }
  RUBY
  KILL_AT_CHECKPOINT = 'until ls "$RBSIGHT_SPOOL" | grep -q "rbsight$"; do sleep 0.1; done; kill -9 $PPID'

  def killed(source, **options)
    assert_equal Signal.list["KILL"], record(PRELUDE + source, timeout: 60, **options).signal
    saved.tap { assert_equal({ "killed_processes" => 1 }, _1.losses) }
  end

  def own(profile, name, metric) = by_path(profile, metric).select { |path, _| path.end_with?(name) }.values.sum
  def calls(profile) = %w[Object#keep Object#drop].map { own(profile, _1, "calls") }

  def test_a_killed_trace_keeps_its_calls
    assert_equal [300, 300], calls(killed("work; nap; Process.kill(:KILL, $$)", mode: :trace))
  end

  def test_a_killed_trace_keeps_its_calls_on_the_public_api
    profile = killed("work; nap; Process.kill(:KILL, $$)", mode: :trace, env: { "RBSIGHT_PUBLIC_API" => "1" })
    assert_equal [300, 300], calls(profile)
  end

  def test_a_killed_memory_recording_tells_what_was_retained
    profile = killed("work; nap; Process.kill(:KILL, $$)", mode: :memory)

    assert_equal([300, 300], %w[Object#keep Object#drop].map { own(profile, _1, "allocations") / 100 * 100 })
    assert_operator own(profile, "Object#keep", "retained_objects"), :>=, 300
    assert_operator own(profile, "Object#drop", "retained_objects"), :<=, 2
  end

  def test_a_trace_killed_in_one_long_sleep_has_that_sleep
    profile = killed("work; spawn('sh', '-c', #{KILL_AT_CHECKPOINT.inspect}); sleep", mode: :trace)

    assert_equal [300, 300], calls(profile)
    assert_operator own(profile, "Kernel#sleep", "time"), :>, 300_000_000
  end

  def test_a_killed_child_keeps_its_own_calls
    profile = profile_of("#{PRELUDE}Process.wait(fork { work; nap; Process.kill(:KILL, $$) })", mode: :trace)
    assert_equal [[300, 300], { "killed_processes" => 1 }], [calls(profile), profile.losses]
  end

  def test_a_checkpoint_changes_no_figure_of_a_process_that_ends_well
    trace, memory = %i[trace memory].map { profile_of("#{PRELUDE}work; nap; work", mode: _1) }

    assert_equal [[600, 600], {}], [calls(trace), trace.losses]
    assert_equal [600, {}], [own(memory, "Object#drop", "allocations") / 100 * 100, memory.losses]
  end
end
