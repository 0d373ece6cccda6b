# frozen_string_literal: true

require_relative "sites_case"

class SitesInspectTest < SitesCase
  SUBJECT = <<~RUBY
    module Greets; def greet = 1; end
    class Guest; include Greets; end
    class Desk
      def self.open = opened
      def ask(guest) = guest.greet
      def nest = outer { middle { inner } }
      private def hidden = secret
    end
  RUBY

  def test_takes_every_kind_of_code
    names = value_of(<<~RUBY)
      #{SUBJECT}
      ask = Desk.instance_method(:ask)
      all = [ask, Desk.new.method(:ask), RubyVM::InstructionSequence.of(ask), proc { work },
             RubyVM::InstructionSequence.compile("a.b"), Desk, Greets, 1.method(:+), :a.to_proc]
      all.map { |code| Rbsight.call_sites(code).map(&:name).sort.join(" ") }
    RUBY

    assert_equal ["greet", "greet", "greet", "work", "a b", "greet inner middle opened outer secret", "", "", ""], names
  end

  def test_refuses_anything_else
    [nil, 1, "Foo#bar", BasicObject.new].each { |code| assert_raises(TypeError) { Rbsight.call_sites(code) } }
  end

  def test_values_are_frozen
    sites = Rbsight.call_sites(proc { work(1) })

    assert_empty [sites, *sites, *sites.first.to_a].reject(&:frozen?)
  end

  def test_columns_tell_calls_on_one_line_apart
    line = "def m(a) = a.go(a.go).go + a.go { a.x = -a[1] }"
    expected = { "go" => [13, 18, 22, 29], "+" => [25], "x=" => [36], "-@" => [40], "[]" => [42] }

    assert_equal expected, value_of(<<~RUBY)

      #{line}
      Rbsight.call_sites(method(:m)).group_by(&:name).transform_values { _1.map(&:column).sort }
    RUBY
  end

  def test_a_file_is_parsed_once_until_it_changes
    parses = 0
    counter = TracePoint.new(:call, :c_call) { parses += 1 if _1.method_id == :parse_file }
    columns = ["x.go.go", "  x.go.go"].map do |body|
      load write("twice.rb", "Thread.current[:code] = proc { |x|\n#{body} }")
      counter.enable { Array.new(3) { Rbsight.call_sites(Thread.current[:code]).map(&:column) }.uniq }
    end

    assert_equal [[[[2, 5]], [[4, 7]]], 2], [columns, parses]
  end

  def test_argument_shapes
    code = proc { |x| [none, two(1, 2), splat(*x), keys(a: 1), rest(**x), pass(&x), literal { 1 }] }
    shapes = Rbsight.call_sites(code).to_h { [_1.name, _1.arguments.to_h.select { |_, value| value }] }

    assert_equal({ none: { length: 0 }, two: { length: 2 }, splat: { length: 1, splat: true },
                   keys: { length: 1, keywords: true }, rest: { length: 1, keyword_splat: true },
                   pass: { length: 0, block_argument: true }, literal: { length: 0 } }, shapes)
  end

  def test_a_cache_is_empty_then_valid_then_stale
    *seen, holds = value_of(<<~RUBY)
      #{SUBJECT}GC.disable
      look = -> { Rbsight.call_sites(Desk.instance_method(:ask)).first }
      empty = look.call
      Desk.new.ask(Guest.new)
      valid = look.call
      holds = valid.cache.to_a == [:valid, Guest, Greets, Greets.instance_method(:greet)]
      Greets.define_method(:greet) { 2 }
      [empty.inspect, valid.inspect, look.call.inspect, holds]
    RUBY
    start = "#<Rbsight::CallSite #{path("program.rb")}:5:25 greet (fixed)"

    assert_equal ["#{start} empty>", "#{start} valid: Guest => Greets#greet>", "#{start} stale>"], seen
    assert holds
  end

  def test_classes_that_override_reflection
    assert_match(/ helper \(fixed\) valid: Sly => Sly#helper>\z/, value_of(<<~RUBY).first)
      GC.disable
      class Sly < BasicObject
        def work = helper
        def helper = 1
        %i[name to_s inspect instance_method instance_methods private_instance_methods singleton_class hash == equal?
           nil? is_a?].each { |name| define_singleton_method(name, &::Kernel.method(:raise)) }
      end
      Sly.new.work
      Rbsight.call_sites(Sly).select { _1.name == :helper }.map(&:inspect)
    RUBY
  end

  def test_a_super_site_in_a_block_is_named_after_its_method
    code = RubyVM::InstructionSequence.compile("def a = super\ndef b = tap { super() }")

    assert_equal([%i[a zsuper], %i[b super]],
                 Rbsight.call_sites(code).map { [_1.name, _1.kind] }.select { _1.last.end_with?("super") })
  end

  def test_agrees_with_the_bytecode_of_all_of_rdoc
    files = rdoc_files
    assert_operator files.size, :>, 100
    files.each do |file|
      iseq = RubyVM::InstructionSequence.compile_file(file)
      listed = Rbsight.call_sites(iseq).map { [_1.line, _1.kind.end_with?("super") ? :super : _1.name] }
      ours, theirs = [listed, calls_in(iseq.to_a)].map { _1.tally.to_a }

      assert_equal [[], []], [ours - theirs, theirs - ours], file
    end
  end

  private

  def rdoc_files
    folders = [RbConfig::CONFIG["rubylibdir"], *Dir[File.join(Gem.default_dir, "gems/rdoc-*/lib")],
               *Dir[File.join(RbConfig::CONFIG["rubylibprefix"], "gems/*/gems/rdoc-*/lib")]]
    folders.uniq.flat_map { Dir[File.join(_1, "rdoc/**/*.rb")] }
  end

  # [line, name] for each instruction with call data. A block may be both an operand and in the catch table.
  def calls_in(array)
    line = nil
    own = array.last.flat_map do |item|
      line = item if item.is_a?(Integer)
      item.is_a?(Array) ? names_in(item).map { [line, _1] } : []
    end
    own + children_of(array).flat_map { calls_in(_1) }
  end

  def children_of(array)
    handlers = array[-2].reject { _1.first == :break }.map { _1[1] }.uniq
    [*array.last.grep(Array).flatten(1), *handlers].select { iseq?(_1) }
  end

  def iseq?(item) = item.is_a?(Array) && item.first == "YARVInstructionSequence/SimpleDataFormat"

  def names_in(instruction)
    return [] if instruction.first == :invokeblock
    return [:super] if instruction.first.start_with?("invokesuper")

    instruction.grep(Hash).select { _1.key?(:orig_argc) }.map { _1[:mid] }
  end
end
