# frozen_string_literal: true

require_relative "../test_helper"

# The machine's stack runs out before the VM's. Only overflows that Ruby or a hook raises in good order are tried:
# one that ends in a fault may kill a Ruby that has no profiler too.
class OverflowTest < TestCase
  ROOMY_VM = { "RUBY_FIBER_VM_STACK_SIZE" => "4000000", "RUBY_FIBER_MACHINE_STACK_SIZE" => "262144" }.freeze
  BLOCK = "block in <main>"
  FALLS = { "in_c_code" => "def fall = NESTED.inspect", "through_blocks" => "def fall = [1].map { fall }" }.freeze

  FALLS.each do |name, fall|
    define_method(:"test_calls_are_counted_after_an_overflow_#{name}") do
      profile = after(fall, mode: :trace)

      assert_equal({ "(fiber) > #{BLOCK} > Integer#times > #{BLOCK} > Object#rest" => 10 },
                   by_path(profile).select { _1.end_with?("#rest") })
    end

    tag :usual_build
    define_method(:"test_calls_are_counted_in_sites_mode_after_an_overflow_#{name}") do
      assert_equal 10, json(after(fall, mode: :sites))["sites"].find { _1["method"] == "rest" }["calls"]
    end
  end

  tag :real_frames
  def test_a_method_that_ends_without_a_return_event_is_not_its_rescuers_caller
    profile = after("def fall = raise(SystemStackError, 'stack level too deep')", "--no-c-calls", mode: :trace)

    assert_equal({ "(fiber) > #{BLOCK} > #{BLOCK} > Object#rest" => 10 },
                 by_path(profile).select { _1.end_with?("#rest") }.transform_keys { _1.sub(" > Integer#times", "") })
  end

  { memory: [], trace: %w[--measure allocations --no-c-calls] }.each do |mode, flags|
    define_method(:"test_objects_are_a_stated_loss_until_the_next_gc_in_#{mode}_mode") do
      profile = after("def fall = [1].map { Array.new(1) { [] } && fall }", *flags, mode: mode)

      assert_equal 10, json(profile).figure("Object#rest", "total_allocations")
      assert_operator profile.losses.fetch("objects_after_overflow"), :>=, 1000
    end
  end

  private

  def after(fall, *flags, mode:)
    result = record(<<~RUBY, "-q", *flags, mode: mode, env: ROOMY_VM)
      NESTED = 20_000.times.reduce([]) { |inner, _| [inner] }
      #{fall}
      def rest = [1]
      GC.disable
      Fiber.new do
        fall
      rescue SystemStackError => e
        Array.new(1000) { [] }
        puts e.message
        GC.enable
        GC.start
        10.times { rest }
      end.resume
    RUBY

    assert_equal "stack level too deep\n", assert_success(result).out
    saved
  end
end
