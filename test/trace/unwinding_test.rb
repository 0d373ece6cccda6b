# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/tracing"

# Calls that end without a return of their own. What follows must hang from the right caller.
class TraceUnwindingTest < TestCase
  include Tracing

  TOP = "(profiled block) > block in <main>"
  WAYS = { "" => [{}, true], "_without_c_calls" => [{}, false],
           "_on_the_public_api" => [{ "RBSIGHT_PUBLIC_API" => "1" }, true] }.freeze

  WAYS.each do |suffix, (env, c_calls)|
    tag :public_api if env.any?
    define_method(:"test_stack_overflow#{suffix}") do
      profile = profile_from(<<~RUBY, env: env)
        def down = down
        def down_through_c = [1].each { down_through_c }
        profile = Rbsight.profile(mode: :trace, c_calls: #{c_calls}) do
          %i[down down_through_c].each { |name| Work.around { begin; send(name); rescue SystemStackError; Work.leaf; end } }
          Work.other
        end
      RUBY
      assert_equal ["#{TOP} > Work.other", "#{TOP} > block in <main> > Work.around > block in <main> > Work.leaf"],
                   paths_to(profile, "Work.leaf", "Work.other")
    end

    tag :real_frames
    define_method(:"test_continuations#{suffix}") do
      profile = profile_from(<<~RUBY, env: env)
        require "continuation"
        profile = Rbsight.profile(mode: :trace, c_calls: #{c_calls}) do
          Work.around { callcc { |out| Work.inner { Work.inner { out.call } } }; Work.leaf }
          Work.other
        end
      RUBY
      assert_equal({ "around" => 1, "around > inner" => 1, "around > inner > inner" => 1, "around > leaf" => 1,
                     "other" => 1 }, work_paths(profile))
    end
  end

  tag :real_frames
  def test_a_continuation_into_a_call_that_has_returned
    profile = profile_from(<<~RUBY)
      require "continuation"
      again = nil
      rounds = 0
      profile = Rbsight.profile(mode: :trace) do
        Work.around { callcc { again = _1 }; Work.leaf }
        Work.inner { again.call if (rounds += 1) < 3 }
      end
    RUBY

    assert_equal({ "around" => 1, "around > leaf" => 3, "inner" => 3 }, work_paths(profile))
  end

  def test_a_killed_thread_runs_its_ensure_in_place
    profile = trace do
      thread = Thread.new do
        Work.around do
          Work.inner { sleep }
        ensure
          Work.leaf
        end
      end
      Thread.pass until thread.stop?
      thread.kill.join
      Work.other
    end

    assert_equal({ "around" => 1, "around > inner" => 1, "around > leaf" => 1, "other" => 1 }, work_paths(profile))
  end

  def test_a_call_with_wrong_arguments
    profile = trace do
      Work.around do
        Work.other(1)
      rescue ArgumentError
        Work.leaf
      end
    end

    assert_equal({ "around" => 1, "around > leaf" => 1 }, work_paths(profile))
  end

  def test_abandoned_fibers_under_gc_stress
    profile = profile_from(<<~RUBY)
      profile = Rbsight.profile(mode: :trace) do
        GC.stress = true
        5.times { Fiber.new { Work.around { Work.leaf; Fiber.yield } }.resume }
        GC.stress = false
      end
    RUBY

    assert_equal({ "around" => 5, "around > leaf" => 5 }, work_paths(profile))
  end

  private

  # Leaves out the Array#each of the test, and never builds the names of the overflowing paths.
  def paths_to(profile, *names)
    tables = profile.tables
    functions = tables.functions_of_stacks.to_a.map { tables.functions[_1].name }
    parents = tables.parents.to_a
    functions.each_index.select { names.include?(functions[_1]) }.map do |node|
      line = Enumerator.produce(node) { parents[_1] }.take_while { _1 >= 0 }
      (functions.values_at(*line.reverse) - ["Array#each"]).join(" > ")
    end.sort
  end
end
