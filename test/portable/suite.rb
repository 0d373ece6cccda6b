# frozen_string_literal: true

require_relative "../test_helper"

# Loads tests of the usual suite on a build with --enable-portable, without the tagged ones.
module PortableSuite
  # Those of test/sample that have no tag yet.
  UNTAGGED = Regexp.union(%w[_natively _without_signals system_calls_in_c_code wait_for_a_safepoint nor_do_they
                             lines_get_their so_do_they one_long_sleep before_the_start_in_trace sampled_while_paused
                             c_code_without_the_gvl agree_with_caller])

  def self.load(pattern)
    raise "this is no portable build" if TestCase::Native.job_control? || !TestCase::Native.layout_faults[:frames]

    Dir[File.expand_path("../#{pattern}_test.rb", __dir__)].each { require _1 }
    Minitest::Runnable.runnables.grep(Tags).each { |tests| tests.remove_method(*tests.tags.keys) }
    Minitest::Runnable.runnables.each { _1.remove_method(*_1.instance_methods(false).grep(UNTAGGED)) }
  end
end
