# frozen_string_literal: true

require_relative "memory_case"
require_relative "../support/known_answers"

class MemoryKnownAnswersTest < MemoryCase
  LINES = File.join(KnownAnswers::PROGRAMS, "memory/lines.rb")

  KnownAnswers.programs("{memory/counts_bytes_and_leaks,memory/every_kind_of_object,survival/*}").each do |program|
    define_method(:"test_#{File.basename(program, ".rb")}") do
      assert_empty KnownAnswers.new(program, mode: :memory).faults
    end
  end

  JITS.each do |flags|
    define_method(:"test_objects_are_on_their_lines#{"_with_#{flags.first[2..]}" if flags.any?}") do
      source = File.read(LINES)
      wanted = source.lines.each.with_index(1).filter_map { |text, line| [line, 1] if text.end_with?("# makes: 1\n") }
      lines = json(recorded(source, ruby_flags: flags), focus: "#(round|last_expression|clause)\\z")["lines"]

      assert_equal(wanted.to_h, lines.to_h { [_1["line"], _1["self_allocations"] / 500] }.reject { |_, n| n.zero? })
    end
  end

  def test_a_jit_stays_on
    skip "this Ruby has no JIT" if JITS.one?
    result = ruby(<<~RUBY, *JITS[1])
      require "rbsight"
      Rbsight.profile(mode: :memory) { Array.new(100) { _1.to_s } }
      p RubyVM::YJIT.enabled?
    RUBY

    assert_equal ["true\n", ""], [result.out, result.err]
  end
end
