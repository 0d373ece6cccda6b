# frozen_string_literal: true

require_relative "native_case"

class TiersTest < NativeCase
  FINE = %w[--measure cpu --interval 250us].freeze
  ARITHMETIC = "def sum(x)\n#{"  x = (x + 3 + x) & 0xffff\n" * 30}end\n".freeze

  def test_the_interpreter_and_extensions_are_told_apart_without_native_frames
    profile = sampled(program(<<~RUBY), *FINE)
      #{ARITHMETIC}require SPLIT
      TEXT = "a" * 100_000
      during(0.15) { 100.times { sum(1) }; Split.run(20_000); TEXT.count("ab") }
    RUBY

    assert_equal(%w[interpreter_ns extension_ns vm_ns], %w[Object#sum Split.run String#count].map { tier(profile, _1) })
    assert_equal [0], json(profile).functions.map { _1["jit_ns"] }.uniq
    assert_equal(*json(profile).fields.values_at("states", "tiers").map { _1.values.sum })
    refute json(profile).fields.key?("jit")
  end

  def test_yjit_code_has_its_share = assert_jit_share("YJIT", yjit)
  def test_zjit_code_has_its_share = assert_jit_share("ZJIT", zjit)

  def test_a_c_method_that_yjit_code_calls_is_seen = assert_c_methods_are_seen(yjit)
  def test_a_c_method_that_zjit_code_calls_is_seen = assert_c_methods_are_seen(zjit)

  def test_without_signals_no_tier_is_claimed
    profile = sampled(program("#{ARITHMETIC}during(0.05) { sum(1) }"), "--no-signals", ruby_flags: yjit)

    refute json(profile).fields.key?("tiers")
    refute json(profile).functions.first.key?("jit_ns")
    assert_includes text(profile, :flat), "the lines of the innermost methods are approximate"
  end

  def test_the_line_where_a_method_leaves_jit_code
    profile = sampled(program(<<~RUBY), *FINE, ruby_flags: yjit)
      def leave(x, big)
        x = (x + 3 + x) & 0xffff
        x = (big + big; x)#{"; x = (x + 3 + x) & 0xffff" * 40} # overflows
      end
      during(0.15) { 100.times { leave(1, 2**61) } }
    RUBY
    line = File.readlines(path("program.rb")).index { _1.include?("# overflows") } + 1

    assert_equal ["Object#leave", line], json(profile)["jit"]["exit_lines"].first.values_at("function", "line")
    assert_includes text(profile, :flat), "Left JIT code for the interpreter: Object#leave from program.rb:#{line} "
  end

  def test_the_jits_counters_and_its_compiler
    skip "this Ruby's YJIT has no such counters" unless ruby_from?("3.3")
    profile = sampled(program(<<~RUBY), *FINE, ruby_flags: [*yjit.map { "#{_1}-disable" }, "--yjit-call-threshold=1"])
      RubyVM::YJIT.enable(stats: :quiet)
      def double(x) = x + x
      50.times { double(1); double(2**61) }
      150.times { |i| eval(#{ARITHMETIC.inspect}.sub("sum", "sum\#{i}")); send("sum\#{i}", 1) }
    RUBY
    jit = json(profile)["jit"]

    assert_equal "YJIT", jit["name"], "it was turned on after the start"
    assert_operator jit["compiled_methods"], :>=, 150
    assert_operator jit["side_exits_by_cause"]["opt_plus"], :>=, 50
    assert_operator json(profile)["tiers"]["compiler_ns"], :>, json(profile)["tiers"]["jit_ns"]
  end

  def test_reading_the_counters_is_invisible
    seen = output_of(<<~RUBY, ruby_flags: yjit)
      TracePoint.new(:call, :c_call) { puts _1.method_id if _1.defined_class.to_s.include?("JIT") }.enable
      Process.wait(fork { spin(0.01); exit! })
    RUBY

    assert_equal "", seen
  end

  def test_a_megamorphic_site_is_named_at_full_speed
    profile = native(<<~RUBY, ruby_flags: yjit)
      SHAPES = Array.new(30) { Class.new { def area = 1 }.new }
      def many(shape) = shape.area # megamorphic
      def one(shape) = shape.area
      during(0.3) { 50.times { SHAPES.each { |shape| many(shape); one(SHAPES[0]) } } }
    RUBY
    return assert_refused(rbsight("report", "-f", "sites"), /has no symbols/) unless ruby_has_symbols?(profile)

    line = File.readlines(path("program.rb")).index { _1.include?("# megamorphic") } + 1
    sites = json(profile)["sites"]
    assert_equal ["area", "Object#many", line], sites.first.values_at("method", "function", "line")
    assert_operator sites.first["lookup_ns"], :>, sites.sum { _1["lookup_ns"] } * 0.8
    assert_match(/^ *[\d.]+ .s +[\d.]+% +\d+  area in Object#many  program\.rb:#{line}$/, report("-f", "sites"))
  end

  def test_jit_code_is_listed_with_its_guards_and_exits
    need_capstone
    native(<<~RUBY, ruby_flags: yjit)
      class Box; attr_reader :size; def initialize = @size = 1; end
      def measure(boxes, x)
      #{"  x = (x + boxes[0].size) & 0xffff\n" * 10}end
      BOXES = [Box.new]
      during(0.2) { 100.times { measure(BOXES, 1) } }
    RUBY
    listing = report("-f", "asm", "--focus", "Object#measure", "--limit", "0")

    assert_match(/^Object#measure  program\.rb:\d+  \(JIT code, /, listing)
    assert_match(/line \d+  x = \(x \+ boxes\[0\]\.size\)/, listing)
    assert_match(/ cmp .* ; class guard$/, listing)
    assert_match(/ (call|movabs) .* ; rb_\w*ary_\w+$/, listing) if ruby_has_symbols?(saved)
    assert_match(/ jo 0x\h+  ; side exit on overflow$/, listing)
  end

  private

  def tier(profile, name) = json(profile, focus: Regexp.escape(name))["tiers"].except("gc_ns").max_by(&:last).first

  # JIT code does not clear the pc of a C frame, so it has that of the Ruby method that was there before.
  def assert_c_methods_are_seen(flags)
    profile = sampled(program(<<~RUBY), "--interval", "250us", ruby_flags: flags)
      TEXT = "a" * 200_000
      def before(x) = x.to_s + x.to_s
      def work = (before(1); TEXT.count("ab"))
      def nap = (before(1); sleep(0.001))
      during(0.1) { 40.times { work; nap } }
    RUBY

    { "Object#work" => "String#count", "Object#nap" => "Kernel#sleep" }.each do |outer, inner|
      assert_operator json(profile).figure(outer, "self_ns") * 5, :<, total(profile, inner), outer
    end
  end

  def assert_jit_share(name, flags)
    profile = sampled(program("#{ARITHMETIC}during(0.2) { 200.times { sum(1) } }"), *FINE, ruby_flags: flags)
    jit, own = json(profile).function("Object#sum").values_at("jit_ns", "self_ns")

    assert_equal name, json(profile)["jit"]["name"]
    assert_includes (own * 0.7)..own, jit
    assert_match(/jit%  method\n/, text(profile, :flat))
  end
end
