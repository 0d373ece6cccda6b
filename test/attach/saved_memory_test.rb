# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../../lib/rbsight/profile"

# Reads the memory of programs/outside/waits.rb, as `rake layouts:fixtures` saved it under every supported Ruby.
class SavedMemoryTest < TestCase
  FILES = Dir[File.expand_path("../fixtures/memory/*.bin", __dir__)].freeze
  ROOTS_SIZE = 24
  MS = 1_000_000

  def setup
    skip "the memory is of x86-64 Linux" unless RUBY_PLATFORM.start_with?("x86_64-linux")
  end

  def test_every_series_has_its_threads_holders_and_lines
    assert_equal(%w[3.1 3.2 3.3 3.4 4.0], vms.map { _1.description[/\d\.\d/] })
    vms.each do |vm|
      threads, functions = vm.dump.values_at("threads", "functions")
      stack = threads[1]["stack"].each_slice(2).map { |id, line| [functions[id]["name"], line] }

      assert_equal [1, 2, 1, nil, 3], threads.first(5).map { _1["holder"] || _1["joins"] }, vm.description
      assert_equal [["block in <main>", 19], ["Object#transfer", 8], ["block in Object#transfer", 8]],
                   stack.values_at(0, 1, 3)
      assert_equal "Thread::Mutex#lock", stack.last.first
    end
  end

  def test_each_sample_stands_for_the_time_since_the_last
    vms.each do |vm|
      vm.prepare(false, MS, 1000, 100 * MS)
      [101, 103, 107].each { assert vm.sample(_1 * MS) }
      first = vm.take
      vm.sample(110 * MS)

      assert_equal [[7 * MS] * 10, [3] * 10], first["measurements"].values_at("time", "samples").map(&:to_a)
      assert_equal [7 * MS, {}], first.values_at("duration_ns", "losses")
      assert_equal(["blocked"] * 10, first["contexts"].map { _1["state"] })
      assert_equal [3 * MS] * 10, vm.take["measurements"]["time"].to_a
    end
  end

  def test_waits_take_no_cpu_time
    vm = vms.last.prepare(true, MS, 1000, 0)
    vm.sample(MS)

    assert_empty vm.take["measurements"]["time"].to_a
  end

  def test_time_in_which_rbsight_stood_still_is_a_loss
    vm = vms.last.prepare(false, MS, 1000, 0)
    vm.sample(5000 * MS)
    document = vm.take

    assert_equal [[MS] * 10, { "unrecorded_us" => 4_999_000 }],
                 [document["measurements"]["time"].to_a, document["losses"]]
  end

  def test_paths_past_the_limit_keep_their_time
    vm = vms.last.prepare(false, MS, 3, 0)
    vm.sample(MS)
    document = vm.take

    assert_equal [10 * MS, { "truncated_samples" => 9 }], [document["measurements"]["time"].sum, document["losses"]]
  end

  def test_a_stack_that_cannot_be_read_is_counted_and_not_shown
    vm = Native::RemoteVM.of_saved(without(File.binread(FILES.last), " in <main>"))
    vm.prepare(false, MS, 1000, 0).sample(MS)
    document = vm.take

    assert_equal(["main"], vm.dump["threads"].select { _1["stack"] }.map { _1["name"] })
    assert_equal [{ "dropped_samples" => 9 }, 10 * MS], [document["losses"], document["measurements"]["time"].sum]
  end

  def test_the_state_of_the_gc_is_found_in_every_series
    FILES.each do |file|
      bytes = File.binread(file)
      vm = Native::RemoteVM.of_saved(bytes).prepare(false, MS, 1000, 0)

      assert vm.take["details"]["sees_gc"], file
    end
  end

  def test_an_unknown_version_and_a_layout_that_does_not_fit_are_refused
    bytes = File.binread(FILES.grep(/3\.4/).first)
    statuses = %w[3.0 5.0 3.3 4.0].map { Native::RemoteVM.of_saved(bytes.gsub(/3\.4(?=\.\d+\0)/n, _1)).status }

    assert_equal %i[unknown_version unknown_version does_not_fit does_not_fit], statuses
    assert_equal :not_ruby, Native::RemoteVM.of_saved("\0" * 100).status
  end

  private

  def vms = FILES.map { Native::RemoteVM.of_saved(File.binread(_1)) }

  # Leaves out each region that has the word, such as the text of a label.
  def without(bytes, word)
    regions = []
    at = ROOTS_SIZE
    at += (regions << bytes[at, 12 + bytes.unpack1("V", offset: at + 8)]).last.size while at < bytes.size
    bytes[0, ROOTS_SIZE] + regions.reject { _1.include?(word) }.join
  end
end
