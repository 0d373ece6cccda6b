# frozen_string_literal: true

require_relative "../test_helper"

class LayoutCheckTest < TestCase
  def test_a_gc_during_the_check_turns_nothing_off
    result = ruby(<<~RUBY, "--disable-gems")
      require "rbsight/extension"
      GC.stress = true
      require "rbsight/probes"
      GC.stress = false
      p Rbsight.const_get(:Native).layout_faults.values
    RUBY
    assert_equal Native.layout_faults.values.inspect, assert_success(result).out.chomp
  end
end
