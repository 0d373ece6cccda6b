# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/known_answers"

class TraceSurvivalTest < TestCase
  # The programs whose calls and returns are hardest to pair.
  TELLING = %w[aliases_prepends_and_refinements exception_unwinding fibers_and_enumerators fork_children
               heap_compaction overridden_reflection stack_overflow_rescued].freeze

  KnownAnswers.programs("survival/*").each do |program|
    name = File.basename(program, ".rb")
    define_method(:"test_#{name}") { assert_answers(program) }
    next unless TELLING.include?(name)

    define_method(:"test_#{name}_without_c_calls") { assert_answers(program, record_flags: ["--no-c-calls"]) }
    tag :public_api
    define_method(:"test_#{name}_on_the_public_api") { assert_answers(program, env: { "RBSIGHT_PUBLIC_API" => "1" }) }
  end

  def test_the_runner_notices_wrong_answers
    program = write("wrong.rb", "# calls: Object#work 3\n# exit: 1\ndef work = nil\nwork # site: work calls=1\n")

    assert_equal ["unprofiled status: 0, expected 1", "calls of Object#work: 1, expected 3",
                  "site work at line 4: missing"], KnownAnswers.new(program, mode: :trace).faults
  end

  private

  def assert_answers(program, **options) = assert_empty(KnownAnswers.new(program, mode: :trace, **options).faults)
end
