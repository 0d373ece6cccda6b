# frozen_string_literal: true

require_relative "sample_case"
require_relative "../support/known_answers"

class SampleSurvivalTest < SampleCase
  TELLING = %w[blocking_system_calls fibers_and_enumerators fork_children heap_compaction].freeze
  NATIVE = %w[--native --interval 200us].freeze

  KnownAnswers.programs("survival/*").each do |program|
    name = File.basename(program, ".rb")
    define_method(:"test_#{name}") { assert_answers(program) }
    next unless TELLING.include?(name)

    define_method(:"test_#{name}_with_yjit") { assert_answers(program, ruby_flags: yjit) }
    tag :linux
    define_method(:"test_#{name}_natively") { assert_answers(program, record_flags: NATIVE, ruby_flags: yjit) }
    define_method(:"test_#{name}_by_cpu_time") { assert_answers(program, record_flags: %w[--measure cpu]) }
    tag :public_api
    define_method(:"test_#{name}_without_signals") { assert_answers(program, record_flags: %w[--no-signals]) }
  end

  # By the CPU clock, since time spent off the processor falls on a few samples and skews the shares.
  FINE = %w[--measure cpu --interval 250us].freeze

  tag :signals
  def test_samples_do_not_wait_for_a_safepoint = assert_answers("sample/no_safepoint.rb", record_flags: FINE)
  tag :signals
  def test_samples_do_not_wait_for_a_safepoint_with_yjit
    assert_answers("sample/no_safepoint.rb", record_flags: FINE, ruby_flags: yjit)
  end
  tag :signals
  def test_lines_get_their_shares = assert_answers("sample/three_lines.rb", record_flags: FINE)
  tag :signals
  def test_lines_get_their_shares_with_yjit
    assert_answers("sample/three_lines.rb", record_flags: FINE, ruby_flags: yjit)
  end
  tag :signals
  def test_lines_get_their_shares_with_zjit
    assert_answers("sample/three_lines.rb", record_flags: FINE, ruby_flags: zjit)
  end

  def test_waiting_threads_get_their_shares = assert_answers("sample/waiting_threads.rb")

  private

  def assert_answers(program, **options) = assert_empty(KnownAnswers.new(program, mode: :sample, **options).faults)
end
