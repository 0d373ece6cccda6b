# frozen_string_literal: true

require_relative "layer_case"

class RubyProfResultsTest < RubyProfLayerCase
  def test_each_fiber_and_thread_has_its_entry
    assert_prints "[true, [[:spawn, 1]], 2, [600, 0]]", <<~RUBY
      IDS = []
      def note = IDS.push([Thread.current, Fiber.current].map(&:object_id))
      def spawn = 300.times { Fiber.new { note; a }.resume; Thread.new { note; a }.join }
      result = Profile.profile { spawn }
      others = result.threads.drop(1)
      p [others.map { [_1.id, _1.fiber_id] } == IDS,
         others.map { |thread| [thread.call_tree.target.method_name, thread.methods.count { _1.method_name == :a }] }.uniq,
         result.merge!.threads.size, calls(result, :a, :b)]
    RUBY
  end

  def test_a_fiber_has_its_own_allocations
    assert_prints "[2, 3]", <<~RUBY
      def make(count) = count.times { _ = [a] }
      result = Profile.profile(track_allocations: true) { [2, 3].each { |n| Fiber.new { make(n) }.resume } }
      p find(result, :make).map { |method| method.allocations.select { _1.klass_name == "Array" }.sum(&:count) }
    RUBY
  end

  tag :real_frames
  def test_a_call_tree_has_the_place_of_its_first_call
    assert_prints "[[:a, true, 1], [:map, true, 2], [:b, true, 3], [:itself, false, nil]]", <<~RUBY
      FIRST = __LINE__ + 1
      def run
        a
        [1].map do
          b
        end
        a
        [1].map(&:itself)
      end
      result = Marshal.load(Marshal.dump(Profile.profile { run }))
      trees = %i[a map b itself].map { find(result, _1).first.call_trees.callers.first }
      p trees.map { [_1.target.method_name, _1.source_file == File.expand_path(__FILE__), _1.line.nonzero?&.-(FIRST)] }
    RUBY
  end

  tag :real_frames
  def test_calls_that_return_during_the_profile_keep_their_names
    assert_prints "[[:run, 1], [:outer, 0], [:inner, 0], [:a, 1], [:b, 1]]", <<~RUBY
      PROFILE = Profile.new
      def inner = (PROFILE.start; a)
      def outer = (inner; b)
      def run = (outer; PROFILE.stop)
      def top = run
      p top.threads[0].methods.map { [_1.method_name, _1.called] }
    RUBY
  end

  def test_profiles_of_different_measures_run_at_once
    assert_prints "[[[2, 1], [2, 1], [1, 1]], 3.0, true, false]", <<~RUBY
      def make = [[], []]
      def nap = sleep(0.05)
      make
      wall, cpu, objects = [RubyProf::WALL_TIME, RubyProf::PROCESS_TIME, RubyProf::ALLOCATIONS].map { Profile.new(measure_mode: _1) }
      wall.start.pause
      cpu.start
      wall.resume
      make
      objects.profile { make; nap }
      all = [wall.stop, cpu.stop, objects]
      p [all.map { calls(_1, :make, :nap) }, find(objects, :make)[0].total_time,
         find(wall, :nap)[0].total_time > find(cpu, :nap)[0].total_time, Rbsight.recording?]
    RUBY
  end

  def test_each_measure_begins_anew_in_a_forked_child
    assert_prints "[[0, 1], [0, 1]]", <<~RUBY
      profiles = [RubyProf::WALL_TIME, RubyProf::PROCESS_TIME].map { Profile.new(measure_mode: _1).start }
      a
      Process.wait(fork { b; GC.start; p(profiles.map { calls(_1.stop, :a, :b) }) })
    RUBY
  end
end
