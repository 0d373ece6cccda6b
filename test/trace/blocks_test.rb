# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/tracing"

class TraceBlocksTest < TestCase
  include Tracing

  { "" => [{}, true], "_without_c_calls" => [{}, false],
    "_on_the_public_api" => [{ "RBSIGHT_PUBLIC_API" => "1" }, true] }.each do |suffix, (env, c_calls)|
    tag :public_api if env.any?
    define_method(:"test_a_block_has_its_own_work#{suffix}") do
      profile = profile_from(<<~RUBY, env: env)
        def make = Work.around { Work.inner { [[], [], []] } }
        make
        profile = Rbsight.profile(mode: :trace, measure: :allocations, c_calls: #{c_calls}) { make }
      RUBY
      report = json(profile)

      assert_equal([4, 0], ["block in Object#make", "Work.inner"].map { report.figure(_1, "self_allocations") })
      assert_calls({ "block in Object#make" => 2 }, profile)
    end

    tag :public_api if env.any?
    define_method(:"test_the_body_of_define_method_is_no_block#{suffix}") do
      profile = profile_from(<<~RUBY, env: env)
        Work.define_singleton_method(:defined) { around { leaf } }
        profile = Rbsight.profile(mode: :trace, c_calls: #{c_calls}) { Work.defined }
      RUBY

      assert_equal ["block in <main> > Work.defined > Work.around > block in Work.defined > Work.leaf"],
                   by_path(profile).keys.grep(/leaf/) { _1.delete_prefix("(profiled block) > ") }
    end
  end

  tag :real_frames
  def test_a_block_that_was_running_at_the_start_has_no_count
    Work.around do
      Rbsight.start(mode: :trace)
      Work.leaf
    end
    paths = by_path(Rbsight.stop).select { |path, _| path.include?("Work.around > ") }

    assert_equal({ own_block => 0, "#{own_block} > Work.leaf" => 1 }, paths.transform_keys { _1[/around > (.*)/, 1] })
  end
end
