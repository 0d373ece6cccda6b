# frozen_string_literal: true

require_relative "memory_case"

# With an allocation hook left in place, Ruby 3.4 corrupts this program's heap.
class MemoryRactorsTest < MemoryCase
  COULD_CRASH = RUBY_VERSION.match?(/\A3\.[124]\./)
  PROGRAM = <<~RUBY
    Warning[:experimental] = false
    RACTORS = Array.new(4) { Ractor.new { 300_000.times { |n| n.to_s } } }
    30_000.times { caller_locations(0, 1).first.path }
    p RACTORS.sum { _1.respond_to?(:value) ? _1.value : _1.take }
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
end
