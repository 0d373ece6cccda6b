# frozen_string_literal: true

require_relative "../test_helper"

# Runs on a build whose headers put every field of a control frame one word off.
class WrongLayoutCheck < TestCase
  PROGRAM = <<~RUBY
    def work = Object.new
    def nap = 20.times { sleep 0.005 }
    100.times { work }
    nap
  RUBY

  def test_every_layout_is_refused_with_the_remedy
    Native.layout_faults.each_value { assert_match(/is not where the VM headers say.*bundle pristine/, _1.to_s) }
  end

  def test_the_recorders_fall_back_on_the_public_api
    trace, memory, sample = %i[trace memory sample].map { profile_of(PROGRAM, mode: _1) }

    [trace, profile_of(PROGRAM, "--calls", mode: :sample)].each { assert_calls({ "Object#work" => 100 }, _1) }
    assert_operator by_path(memory, "allocations").select { |path, _| path.end_with?("#work") }.values.sum, :>=, 100
    assert_includes json(sample).names, "Object#nap"
    assert_equal([true] * 3, [trace, memory, sample].map { _1.tables.processes.first.details["public_api"] })
  end

  def test_what_needs_the_layout_is_refused
    assert_refused record(PROGRAM, mode: :sites), /is not where the VM headers say/
    assert_refused record(PROGRAM, "--native", mode: :sample), /is not where the VM headers say/
  end
end
