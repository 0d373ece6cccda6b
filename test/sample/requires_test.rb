# frozen_string_literal: true

require_relative "questions_case"

class SampleRequiresTest < QuestionsCase
  def setup
    super
    write("outer.rb", "work(2)\nrequire_relative 'inner'\nautoload :Lazy, File.expand_path('lazy.rb')\nLazy\n")
    write("inner.rb", "work(30)\nMADE = Array.new(1000) { 'x' * 1000 }\n")
    write("lazy.rb", "class Lazy\n  work(5)\nend\nload './loaded.rb'\n")
    write("loaded.rb", "work(1)\n")
  end

  def files(profile, *fields)
    json(profile)["requires"].to_h do |row|
      [File.basename(row["file"]), [row["parent"] && File.basename(row["parent"]), *row.values_at(*fields)]]
    end
  end

  def test_require_load_and_autoload_make_one_tree
    assert_equal({ "outer.rb" => [nil, 2 * MS, 38 * MS], "inner.rb" => ["outer.rb", 30 * MS, 30 * MS],
                   "lazy.rb" => ["outer.rb", 5 * MS, 6 * MS], "loaded.rb" => ["lazy.rb", MS, MS] },
                 files(by_hand("require './outer'"), "self_ns", "total_ns"))
    assert_match(/^38.0 ms  100.0%  2.00 ms  outer.rb\n30.0 ms   78.9%  30.0 ms   inner.rb$/, report("-f", "requires"))
    refute_includes report("-f", "requires", "--min-percent", "50"), "lazy.rb"
  end

  # The hook is that of caches such as Bootsnap, and runs where a file is compiled.
  def test_compiling_counts_toward_each_file_of_a_loop
    write("empty.rb", "")
    profile = by_hand(<<~RUBY)
      def (RubyVM::InstructionSequence).load_iseq(path) = work(path.end_with?("empty.rb") ? 7 : 3) && nil
      %w[empty loaded].each { require "./\#{_1}" }
      RubyVM::InstructionSequence.singleton_class.remove_method(:load_iseq)
    RUBY

    assert_equal({ "empty.rb" => [nil, 7 * MS], "loaded.rb" => [nil, 4 * MS] }, files(profile, "self_ns"))
  end

  def test_a_trace_has_the_tree_also_after_a_file_has_raised
    skip "the public API does not tell which file was compiled" if Native.layout_faults[:frames]
    write("broken.rb", "raise 'no'\n")
    write("first.rb", "(require './broken' rescue nil)\nrequire './outer'\n")
    profile = sampled("def work(_) = nil\nrequire './first'", mode: :trace)

    assert_equal [[nil], ["first.rb"], ["first.rb"], ["outer.rb"], ["lazy.rb"]],
                 files(profile).values_at("first.rb", "broken.rb", "outer.rb", "inner.rb", "loaded.rb")
  end

  def test_memory_mode_has_bytes
    skip "memory mode does not work here" if Rbsight.const_get(:Recording)::Support.mode_fault(:memory)
    found = files(sampled("def work(_) = nil\nrequire './outer'", mode: :memory), "self_bytes", "total_bytes")

    assert_operator found["inner.rb"][1], :>, 1_000_000
    assert_operator found["outer.rb"][1], :<, 500_000
    assert_operator found["outer.rb"][2], :>, found["inner.rb"][2]
  end
end
