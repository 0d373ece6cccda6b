# frozen_string_literal: true

require_relative "sample_case"

# Samples are fired by hand, on clocks that move only when told to, so every figure here is exact.
class SampleByHandTest < SampleCase
  PRELUDE = <<~RUBY
    NATIVE = Rbsight.const_get(:Native)
    def ns(milliseconds) = (milliseconds * 1_000_000).round
    def pass(wall, cpu: wall, sleeps: 0) = NATIVE.hand.advance(ns(wall), ns(cpu), sleeps)
    def sample(...) = pass(...) || NATIVE.hand.sample
    def wait(blocked, queued = 0) = NATIVE.hand.wait(ns(blocked), ns(queued))
    %i[a b c].each { |name| eval("def \#{name} = yield") }
  RUBY

  def test_samples_share_the_cpu_time_whatever_the_gaps_between_them
    assert_equal({ %w[a running] => 9, %w[b running] => 3 },
                 figures("a { sample(1); sample(1); sample(1) }; b { sample(9) }"))
  end

  def test_the_last_partial_interval_counts
    assert_equal({ %w[a running] => 1.25, %w[b running] => 1.25 },
                 figures("a { sample(1) }; b { sample(1) }; pass(0.5)"))
  end

  def test_a_long_wait_is_exact_and_split_by_state
    assert_equal({ %w[a running] => 1, %w[b blocked] => 7.25, %w[b gvl_wait] => 2.5, %w[c gvl_wait] => 100 },
                 figures("a { sample(1) }; b { wait(7.25, 2.5) }; c { wait(0, 100) }"))
  end

  def test_short_waits_keep_their_total_and_their_shares
    found = figures("2000.times { a { wait(0.03) }; b { wait(0.09) } }")

    assert_in_delta 240, found.values.sum, 1e-6
    assert_in_delta 60, found.fetch(%w[a blocked]), 15
  end

  def test_time_off_the_cpu_without_a_sleep_is_a_wait_for_a_cpu
    assert_equal({ %w[a running] => 1, %w[b running] => 1, %w[b cpu_wait] => 6 },
                 figures("a { sample(1) }; b { sample(7, cpu: 1) }"))
  end

  def test_with_a_sleep_it_is_not
    assert_equal({ %w[a running] => 1, %w[a blocked] => 6 }, figures("a { sample(7, cpu: 1, sleeps: 1) }"))
  end

  def test_cpu_time_has_no_waits
    assert_equal({ %w[a running] => 2 }, figures("a { sample(7, cpu: 2) }; b { wait(5, 5) }", measure: :cpu))
  end

  def test_a_pause_counts_nothing
    assert_equal({ %w[a running] => 1, %w[c running] => 3 },
                 figures("a { sample(1) }; Rbsight.pause; b { sample(5); wait(5) }; Rbsight.resume; c { sample(3) }"))
  end

  def test_samples_outlive_a_compacting_gc
    collect = GC.respond_to?(:compact) ? "GC.compact" : "GC.start"

    assert_equal({ %w[a running] => 2, %w[b running] => 1 },
                 figures("a { sample(1) }; #{collect}; b { sample(1) }; a { sample(1) }"))
  end

  def test_fine_samples_weigh_less_than_the_coarse_ones_that_follow
    found = figures("a { 64.times { sample(0.1) } }; b { 60.times { sample(0.2) } }", interval: nil)

    assert_equal([6.4, 12.0], found.values.map { _1.round(3) })
  end

  private

  # Milliseconds, by the method among a, b and c and the state.
  def figures(script, interval: "1ms", measure: :wall)
    skip "the public API gives a wait its stack only at a safepoint" if script.include?("wait") && public_api?
    assert_success ruby(<<~RUBY, "-rrbsight")
      #{PRELUDE}
      options = Rbsight.const_get(:Recording)::Options.new(interval: #{interval.inspect}, measure: :#{measure})
      NATIVE.start(options.to_native.merge(by_hand: true))
      #{script}
      Rbsight.stop.save("profile.rbsight")
    RUBY
    by_method_and_state(saved.__send__(:tables))
  end

  def public_api? = !Native.layout_faults[:scheduler].nil?

  def by_method_and_state(tables)
    names = tables.functions_of_stacks.to_a.map { tables.functions[_1].name[/\AObject#([abc])\z/, 1] }
    tables.parents.to_a.each_with_index { |parent, stack| names[stack] ||= names[parent] unless parent.negative? }
    rows = tables.measurements.values_at("stack", "context", "time").map(&:to_a).transpose
    rows.group_by { |stack, context| [names[stack], tables.contexts[context].state] }
        .transform_values { |some| some.sum(&:last).fdiv(MS) }.reject { |_, time| time.zero? }
  end
end
