# frozen_string_literal: true

require_relative "memory_case"

# The recorder and the program's own use of the GC leave each other alone.
class MemoryInvisibilityTest < MemoryCase
  CLASSES = "Kept = Struct.new(:n)\nDropped = Struct.new(:n)\nWarning[:experimental] = false\n"

  def assert_figures(kept, dropped, recording)
    assert_equal [[kept, kept], [dropped, 0]], [objects_of("Kept", recording), objects_of("Dropped", recording)]
  end

  def test_neither_objects_nor_their_classes_nor_threads_are_kept_alive
    result = run_recorded(<<~RUBY)
      alive = ObjectSpace::WeakMap.new
      Thread.new do
        300.times { [Object.new, Class.new.tap(&:new), Thread.new { [] }.join].each { alive[_1] = true } }
      end.join
      GC.start
      p alive.keys.size
    RUBY

    assert_operator Integer(result.out), :<, 10
  end

  def test_finding_what_is_retained_runs_no_gc_and_no_finalizer
    assert_equal "", run_recorded(<<~RUBY).out
      GC.start
      100.times { ObjectSpace.define_finalizer(Object.new, method(:p)) }
      exit!(0)
    RUBY
  end

  def test_the_gc_stays_as_the_program_set_it
    GC.disable
    count = GC.count
    profile { Array.new(10) { Object.new } }

    assert_equal [count, true], [GC.count, GC.enable]
    profile { Object.new }

    refute GC.enable
  ensure
    GC.enable
  end

  def test_objects_are_followed_when_they_move
    result = run_recorded(<<~RUBY)
      #{CLASSES}
      GC.auto_compact = true
      pairs = Array.new(20_000) { [Kept.new, Dropped.new] }
      KEPT = pairs.map(&:first)
      GC.start
      pairs.each(&:clear)
      p 3.times.sum { GC.compact[:moved].fetch(:T_STRUCT, 0) }.positive?
    RUBY

    assert_equal "true\n", result.out
    assert_figures 20_000, 20_000, saved
  end

  # Ruby's own tracing allocates memory inside its hook, and a GC that starts there fires no hook.
  def test_beside_the_allocation_tracing_of_objspace
    assert_figures 150, 150, recorded(<<~RUBY)
      #{CLASSES}
      require "objspace"
      ObjectSpace.trace_object_allocations do
        GC.stress = 1
        KEPT = Array.new(150) { Dropped.new && Kept.new }
        GC.stress = false
      end
    RUBY
  end

  # Ruby removes every hook before it runs these finalizers.
  def test_a_gc_as_the_process_ends_loses_nothing
    recording = recorded(<<~RUBY)
      #{CLASSES}
      KEPT = Array.new(50) { Dropped.new && Kept.new }
      ObjectSpace.define_finalizer(KEPT, proc { GC.start })
      GC.start(immediate_mark: false)
    RUBY

    assert_figures 50, 50, recording
    assert_empty recording.losses
  end

  def test_a_failed_exec_counts_nothing_twice
    assert_figures 2, 2, recorded(<<~RUBY)
      #{CLASSES}
      KEPT = [Kept.new, Dropped.new]
      exec("./missing") rescue KEPT.pop
      KEPT << (Dropped.new && Kept.new)
    RUBY
  end

  def test_a_child_has_only_its_own_objects
    recording = recorded(<<~RUBY)
      #{CLASSES}
      KEPT = Array.new(7) { Kept.new }
      Thread.new { Process.wait(fork { 3.times { KEPT << Kept.new } }) }.join
    RUBY

    assert_equal [3, 7], by(:process, recording, "retained_objects", class_name: "Kept").values.sort
    assert_equal({ "main" => 10 }, by(:thread, recording, class_name: "Kept"))
  end

  tag :gc_marks
  def test_other_ractors_may_run_the_gc
    recording = recorded(<<~RUBY)
      #{CLASSES}
      KEPT = Array.new(100) { Dropped.new && Kept.new }
      3.times do
        ractor = Class.new(Ractor).new { 2.times { Array.new(1000) { Kept.new } && GC.start } }
        ractor.respond_to?(:value) ? ractor.value : ractor.take
        GC.start
      end
      KEPT << Kept.new
    RUBY
    return assert_equal([6101, 101], objects_of("Kept", recording)) if ruby_from?("4.0")
    return assert_figures(101, 100, recording) if RUBY_VERSION.start_with?("3.3.")

    assert_equal 100, objects_of("Kept", recording).first
    assert_equal %w[ractors allocations_after_ractor unknown_retention].sort, recording.losses.keys.sort
  end

  def test_retention_is_unknown_while_another_ractor_runs
    skip "this Ruby can stop the others" if ruby_from?("4.0") && !Native.layout_faults[:frames]
    result = ruby(<<~RUBY, "--disable-gems")
      #{CLASSES}
      require "rbsight"
      Rbsight.profile(mode: :memory) { KEPT = [Kept.new, Ractor.new { Ractor.receive }] }.save("profile.rbsight")
    RUBY

    assert_success result
    assert_equal [1, 0], objects_of("Kept", saved)
    assert_includes text(saved, :flat), "Warning: Another Ractor was running"
  end
end
