# frozen_string_literal: true

require_relative "sample_case"

# Programs recorded here move the sampler's clocks by hand, so every figure is exact.
class QuestionsCase < SampleCase
  PRELUDE = <<~RUBY.tr("\n", ";")
    NATIVE = Rbsight.const_get(:Native)
    def ns(milliseconds) = (milliseconds * 1_000_000).round
    def empty_rings = (($samples = $samples.to_i + 1) % 1000).zero? && GC.start(full_mark: false)
    def pass(milliseconds) = empty_rings || NATIVE.hand.advance(ns(milliseconds), ns(milliseconds), 0)
    def work(milliseconds) = milliseconds.times { pass(1) || NATIVE.hand.sample }
    def wait(blocked, queued = 0) = empty_rings || NATIVE.hand.wait(ns(blocked), ns(queued))
    NATIVE.start(Rbsight.const_get(:Recording)::Options.new(interval: "1ms").to_native.merge(by_hand: true))
  RUBY

  # The script's lines keep their numbers.
  def by_hand(script)
    skip "the public API gives a wait its stack only at a safepoint" if Native.layout_faults[:scheduler]
    program = write("shop.rb", "#{PRELUDE}#{script}\nRbsight.stop.save('profile.rbsight')\n")
    assert_success workspace.ruby("-rrbsight", program)
    saved
  end

  def milliseconds(row, *fields) = row.values_at(*fields).map { _1.fdiv(MS) }
end
