# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/tracing"

class TraceUntracedRactorsTest < TestCase
  include Tracing

  %w[wall cpu allocations].each do |measure|
    define_method(:"test_other_ractors_are_a_stated_loss_when_measuring_#{measure}") do
      skip "they are traced" if measure == "wall" && traces_ractors?
      profile = profile_from(<<~RUBY)
        profile = Rbsight.profile(mode: :trace, measure: :#{measure}) do
          ractors = Array.new(2) { Ractor.new { Work.allocate(50_000); Work.other } }
          ractors.each { _1.respond_to?(:value) ? _1.value : _1.take }
          GC.start
          Work.pair
        end
      RUBY

      assert_equal({ "pair" => 1, "pair > leaf" => 2 }, work_paths(profile))
      assert_equal 2, profile.losses["ractors"]
      assert_includes text(profile, :flat), "Only the main Ractor is recorded"
    end
  end

  def test_allocations_may_be_measured_while_an_older_ractor_runs
    profile = profile_from(<<~RUBY)
      ractor = Ractor.new { Ractor.receive; Work.allocate(50_000) }
      profile = Rbsight.profile(mode: :trace, measure: :allocations) do
        ractor.send(1)
        ractor.respond_to?(:value) ? ractor.value : ractor.take
        Work.pair
      end
    RUBY

    assert_equal({ "pair" => 1, "pair > leaf" => 2 }, work_paths(profile))
  end
end
