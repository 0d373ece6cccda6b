# frozen_string_literal: true

require_relative "counts_case"
require_relative "../support/known_answers"

class CountsSurvivalTest < CountsCase
  TELLING = %w[exception_unwinding fibers_and_enumerators fork_children heap_compaction own_tracepoint
               stack_overflow_rescued].freeze

  KnownAnswers.programs("survival/*").each do |program|
    name = File.basename(program, ".rb")
    define_method(:"test_#{name}") { assert_answers(program) }
    define_method(:"test_#{name}_with_yjit") { assert_answers(program, ruby_flags: yjit) } if TELLING.include?(name)
  end

  private

  def assert_answers(program, **options)
    assert_empty KnownAnswers.new(program, mode: :sample, record_flags: ["--calls"], **options).faults
  end
end
