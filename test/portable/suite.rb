# frozen_string_literal: true

require_relative "../test_helper"

# Loads tests of the usual suite on a build with --enable-portable, without those of what it lacks.
module PortableSuite
  LEFT_OUT = {
    "needs Linux" => /native|system_calls_in_c_code|user_and_system_time|cycles|time_of_a_checkpoint/,
    "is done by every other test here" => /_on_the_public_api|_without_signals/,
    "needs samples between safepoints" => /wait_for_a_safepoint|nor_do_they|lines_get_their|so_do_they|one_long_sleep/,
    "needs the calls in progress" => /before_the_start(_keeps|_in_trace)|in_progress|another_depth|while_pause/,
    "needs the kernel's view of a thread, on a busy machine" => /c_code_without_the_gvl/,
    "needs real frames" => /continuation|agree_with_caller|thousands_of_threads|TraceMeasures.*leaves_sleep_out/,
    "needs the real caller" => /without_a_return_event/,
    "needs the GC's marks" => /shared_contents|compiled_code|other_ractors_are_left_out/,
    "needs the usual build" => /doctor_says_what|in_sites_mode|warm_up_is_not/,
    "needs signals passed on" => /is_forwarded|trapped_signal_is_the|killed_command_is/
  }.freeze

  def self.load(pattern)
    raise "this is no portable build" if TestCase::Native.job_control? || !TestCase::Native.layout_faults[:frames]

    Dir[File.expand_path("../#{pattern}_test.rb", __dir__)].each { require _1 }
    Minitest::Runnable.runnables.each do |tests|
      tests.instance_methods(false).grep(/\Atest_/).each do |name|
        tests.remove_method(name) if LEFT_OUT.each_value.any? { _1.match?("#{tests}##{name}") }
      end
    end
  end
end
