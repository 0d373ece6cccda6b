# frozen_string_literal: true

require_relative "../test_helper"

class TestLabelsTest < TestCase
  SPEC = <<~RUBY
    require "rspec/autorun"
    def prepare = nil
    RSpec.describe "A cart" do
      before(:context) { prepare }
      it("adds") {}
      it("adds") {}
      it("empties") {}
    end
  RUBY

  def test_examples_have_their_places_and_a_suite_its_setup
    profile = profile_of(SPEC, mode: :trace)
    tests = profile.tables.contexts.map(&:labels).select { _1["test"] }.uniq
    lines = tests.map { [_1["test"].sub(/ \S+\[/, " ["), _1["location"][/\d+\z/]] }

    assert_equal [["A cart adds [1:1]", "5"], ["A cart adds [1:2]", "6"], ["A cart empties", "7"]], lines.sort
    assert_equal 1, json(profile, label: { suite: "A cart" }).calls("Object#prepare")
  end
end
