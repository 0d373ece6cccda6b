# frozen_string_literal: true

require_relative "../sample/sample_case"

class WarmUpTest < SampleCase
  %i[sample trace memory].each do |mode|
    define_method(:"test_#{mode}_mode_records_nothing_of_a_warm_up_that_outlasts_the_program") do
      skip_without(mode)

      assert_empty methods_in(sampled("def boot = spin(0.01) && 'x' * 99\nboot", "--after", "1h", mode:))
    end

    define_method(:"test_#{mode}_mode_starts_once_the_warm_up_is_over") do
      skip_without(mode)
      profile = sampled(<<~RUBY, "--after", "300ms", mode:)
        def serve = [spin(0.02), "x" * 99]
        def in_child = [spin(0.02), "x" * 99]
        def warm = (sleep 0.01 while Rbsight.paused?)
        child = fork { warm; in_child } if Process.respond_to?(:fork)
        warm
        serve
        child ? Process.wait(child) : in_child
      RUBY

      assert_equal %w[in_child serve], methods_in(profile) - ["warm"]
      assert_includes report, "were skipped (--after)"
    end
  end

  def test_continuous_mode_refuses_it
    require "rbsight/recording/schedule"
    schedule = Rbsight.const_get(:Recording)::Schedule

    assert_match(/every period/, assert_raises(ArgumentError) { schedule.new(after: "5s") }.message)
  end

  private

  def skip_without(mode) = Rbsight.const_get(:Recording)::Support.mode_fault(mode)&.then { skip _1 }
end
