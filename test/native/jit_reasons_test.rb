# frozen_string_literal: true

require_relative "native_case"

# Each program has TIME seconds for each reason, and runs again for longer until all have been sampled.
class JitReasonsTest < NativeCase
  LOOP = "i = 0; i += 1 while i < 20_000"
  CALLS = <<~RUBY
    def take(a:, **) = a
    def splat(options) = take(**options)
    SHAPES = Array.new(30) { Class.new { def area = 1 }.new }
    def many(shape) = shape.area
    def big(x) = x * x
    def bind = binding
    options = { a: 1, b: 2 }
    during(TIME) { 100.times { splat(options) } }
    during(TIME) { SHAPES.each { many(_1) } }
    during(TIME) { 100.times { big(2**70) } }
    during(TIME) { 100.times { bind } }
  RUBY
  CALL_REASONS = { splat: "keyword_splat", many: "megamorphic", big: "big_integer", bind: "escape" }.freeze

  def test_calls_that_yjit_leaves_to_the_vm
    assert_reasons(CALLS, CALL_REASONS, recent_yjit)
  end

  def test_calls_that_zjit_leaves_to_the_vm = assert_reasons(CALLS, CALL_REASONS, zjit)

  def test_methods_that_are_not_compiled
    assert_reasons(<<~RUBY, { once: "called_once", thrice: "few_calls", traced: "traced" }, yjit)
      def once(stop) = ((#{LOOP}) while cpu_now < stop)
      def thrice(stop) = ((#{LOOP}) while cpu_now < stop)
      def traced = (#{LOOP})
      once(cpu_now + TIME)
      3.times { thrice(cpu_now + TIME / 3) }
      TracePoint.new(:call) { nil }.enable { during(TIME) { traced } }
    RUBY
  end

  def test_exits_and_invalidations
    assert_reasons(<<~RUBY, { leave: "overflow", read: "stale_constant", swap: "changes_method" }, recent_yjit)
      def leave(x) = (#{"x + x; " * 20}nil)
      def read = X
      def target = 1
      def call = target
      def swap(name) = (Object.remove_method(:target); Object.define_method(name) { 1 })
      during(TIME) { 100.times { leave(2**61) } }
      during(TIME) { Object.const_set(:X, 1); read; Object.send(:remove_const, :X) }
      during(TIME) { swap(:target); 40.times { call } }
    RUBY
  end

  def test_full_code_memory
    skip "this Ruby's YJIT does not count its failures" unless ruby_from?("3.4")
    assert_reasons(<<~RUBY, { late: "out_of_memory" }, [*yjit, "--yjit-mem-size=1", "--yjit-call-threshold=2"])
      600.times { |i| eval("def m\#{i}(x) = (#{"x = (x + 3 + x) & 0xffff; " * 10})"); 3.times { send("m\#{i}", 1) } }
      def late = (#{LOOP})
      during(TIME) { late }
    RUBY
  end

  def test_a_call_that_began_before_the_jit_was_on
    assert_reasons(<<~RUBY, { early: "jit_off" }, recent_yjit.map { "#{_1}-disable" })
      def early = (RubyVM::YJIT.enable; stop = cpu_now + TIME; (#{LOOP}) while cpu_now < stop)
      early
    RUBY
  end

  private

  def recent_yjit = ruby_from?("3.3") ? yjit : skip("this Ruby's YJIT exits at such calls")

  def assert_reasons(source, reasons, ruby_flags)
    missing = reasons.map { |name, reason| ["Object##{name}", reason] }
    [0.06, 0.25, 1, 4].each do |time|
      profile = sampled(program("TIME = #{time.to_f}\n#{source}"), "--measure", "cpu", "--interval", "250us",
                        ruby_flags:)
      skip "this Ruby has no symbols" if ruby_from?("3.3") && !ruby_has_symbols?(profile)
      missing -= json(profile)["jit"]["reasons"].map { _1.values_at("function", "reason") }
      break if missing.empty?
    end

    assert_empty missing, report("-f", "jit")
  end
end
