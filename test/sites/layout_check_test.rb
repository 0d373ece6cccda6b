# frozen_string_literal: true

require_relative "../test_helper"

class LayoutCheckTest < TestCase
  def test_a_gc_during_the_check_turns_nothing_off
    need_usual_build
    result = ruby(<<~RUBY, "--disable-gems")
      require "rbsight/recording/extension"
      GC.stress = true
      require "rbsight/recording/probes"
      GC.stress = false
      p Rbsight.const_get(:Native).layout_faults.values
    RUBY
    assert_equal "[nil, nil, nil, nil]", assert_success(result).out.chomp
  end

  def test_a_layout_that_has_changed_comes_with_its_remedy
    need_usual_build
    remedy = /bundle\s+update\s+datadog-ruby_core_source.*bundle\s+pristine\s+rbsight/m
    doctor = assert_success(after_failed_check("doctor")).out

    assert_match(/^off +sites mode.*\n.*is not where the VM headers say$/, doctor)
    assert_equal [1, 1], [doctor.scan(remedy).size, doctor.scan("datadog").size]
    assert_refused after_failed_check("record", "--mode", "sites", "a.rb"), remedy
  end

  private

  # The check looks for the frames of Probes.layout, and so fails when anything else calls it.
  def after_failed_check(*arguments)
    workspace.ruby("-rrbsight", "-e", "Rbsight.const_get(:Native).check_layouts; load ARGV.shift",
                   Workspace::RBSIGHT.last, *arguments)
  end
end
