# frozen_string_literal: true

require_relative "memory_case"

class MemoryRactorsTest < MemoryCase
  COULD_CRASH = RUBY_VERSION.match?(/\A3\.[124]\./)
  # With an allocation hook left in place, Ruby 3.4 corrupts this program's heap.
  PROGRAM = <<~RUBY
    Warning[:experimental] = false
    RACTORS = Array.new(4) { Ractor.new { 300_000.times { |n| n.to_s } } }
    30_000.times { caller_locations(0, 1).first.path }
    p RACTORS.sum { _1.respond_to?(:value) ? _1.value : _1.take }
  RUBY
  ITEMS = <<~RUBY
    Warning[:experimental] = false
    Item = Class.new
    def make(count) = Array.new(count) { Item.new }.last(10).map(&:itself)
  RUBY

  def assert_unharmed(result)
    assert_success result
    assert_equal "1200000\n", result.out
  end

  def counting_ended? = saved.losses.key?("allocations_after_ractor")

  def test_memory_mode_beside_ractors_that_run_the_gc
    assert_unharmed record(PROGRAM, mode: :memory)
    assert_equal COULD_CRASH || !Native.layout_faults[:frames].nil?, counting_ended?
  end

  def test_a_trace_of_allocations_beside_ractors_that_run_the_gc
    assert_unharmed record(PROGRAM, "--measure", "allocations", mode: :trace)
    assert_equal COULD_CRASH, counting_ended?
  end

  def test_ruby_profs_tracked_allocations_beside_ractors_that_run_the_gc
    assert_unharmed ruby(<<~RUBY)
      require "rbsight/ruby_prof"
      RubyProf::Profile.new(track_allocations: true).start
      #{PROGRAM}
    RUBY
  end

  def test_parallel_ractors_are_counted_exactly_with_their_own_stacks_and_threads
    need_ractor_events
    profile = recorded(<<~RUBY)
      #{ITEMS}GC.auto_compact = true
      RACTORS = Array.new(3) do |index|
        Ractor.new(index) { Thread.current.name = "worker \#{_1}"; make(20_000 + _1).tap { GC.start } }
      end
      KEPT = [make(500), RACTORS.map(&:value)]
    RUBY

    assert_operator objects_of("Item", profile).last, :>=, 40
    assert_equal({ "main" => 500, "worker 0" => 20_000, "worker 1" => 20_001, "worker 2" => 20_002 },
                 by(:thread, profile, class_name: "Item").transform_keys { _1[/main|worker \d/] })
    assert_equal 60_503, json(profile, class_name: "Item").figure("Object#make", "total_allocations")
    assert_empty profile.losses
  end

  def test_what_a_ractor_holds_is_known_while_it_runs
    need_ractor_events
    assert_success ruby(<<~RUBY, "--disable-gems")
      #{ITEMS}require "rbsight"
      port = Ractor::Port.new
      ractor = Ractor.new(port) do |done|
        Ractor.receive
        Ractor[:kept] = Thread.new { make(1000) }.value
        done << :made
        loop { +"busy" }
      end
      Rbsight.profile(mode: :memory) { ractor << :start; port.receive }.save("profile.rbsight")
    RUBY

    assert_equal 1000, objects_of("Item", saved).first
    assert_operator objects_of("Item", saved).last, :>=, 10
    assert_empty saved.losses
    refute_empty json(saved)["holders"]
  end

  def test_recordings_start_and_stop_beside_busy_ractors
    need_ractor_events
    result = ruby(<<~RUBY, "--disable-gems")
      #{ITEMS}require "rbsight"
      2.times { Ractor.new { loop { make(100); Class.new.new; eval("1") } } }
      Own = Class.new
      5.times do
        profile = Rbsight.profile(mode: :memory) { Rbsight.label(job: "own") { 100.times { eval("Own.new") }; GC.compact } }
        profile.save("profile.rbsight")
      end
      p GC.enable
    RUBY

    assert_equal "false\n", assert_success(result).out
    assert_equal 100, objects_of("Own", saved).first
  end

  private

  def need_ractor_events
    skip "this Ruby tells only of the main Ractor's objects" unless ruby_from?("4.0") && !Native.layout_faults[:frames]
  end
end
