# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/known_answers"

class SitesKnownAnswersTest < TestCase
  WITHOUT_C_CALLS = %w[receivers redefinition singletons invalidation_causes aliases_prepends_and_refinements
                       heap_compaction].freeze

  KnownAnswers.programs("{sites,survival}/*").each do |program|
    name = File.basename(program, ".rb")
    define_method(:"test_#{name}") { assert_answers(program) }
    next unless WITHOUT_C_CALLS.include?(name)

    define_method(:"test_#{name}_without_c_calls") { assert_answers(program, record_flags: ["--no-c-calls"]) }
  end

  private

  def assert_answers(program, **options) = assert_empty(KnownAnswers.new(program, mode: :sites, **options).faults)
end
