# frozen_string_literal: true

require_relative "counts_case"

# Probes change the program's bytecode, and it must not be able to tell.
class CountsUnseenTest < CountsCase
  ONLOOKER = File.expand_path("../programs/counts/onlooker.rb", __dir__)

  def setup = need_usual_build

  on_each_tier(:backtraces_and_bytecode_stay_the_same) { assert_unseen(_1) }
  def test_coverage_stays_the_same = assert_unseen([], "COVERAGE" => "1")
  def test_events_stay_the_same = assert_unseen([], "EVENTS" => "1")

  def test_probes_are_taken_out_again
    result = assert_success ruby(<<~RUBY, "-rrbsight", "-robjspace")
      def work(one = 1) = one
      size = -> { RubyVM::InstructionSequence.of(method(:work)).then { ObjectSpace.memsize_of(_1) } }
      before = size.call
      during = nil
      Rbsight.profile(calls: true) { during = size.call }
      p [during > before, size.call == before]
    RUBY

    assert_equal "[true, true]\n", result.out
  end

  def test_the_jit_stays_on_during_and_after_many_recordings
    flags = [*yjit, "--yjit-call-threshold=2", "-rrbsight"]
    skip "this YJIT has no statistics" unless ruby_from?("3.3")
    result = assert_success ruby(<<~RUBY, *flags, "--yjit-stats=quiet")
      def leaf(number) = number + 1
      def work = (i = 0; i = leaf(i) while i < 1000)
      def compiled_share
        5.times { work }
        before = RubyVM::YJIT.runtime_stats[:yjit_insns_count]
        work
        RubyVM::YJIT.runtime_stats[:yjit_insns_count] - before
      end
      counts = []
      6.times { Rbsight.profile(calls: true) { counts << compiled_share } }
      p [*counts, compiled_share].min > 10_000
    RUBY

    assert_equal "true\n", result.out
  end

  def test_no_object_is_kept_alive
    result = assert_success ruby(<<~RUBY, "-rrbsight", "-rweakref")
      def short_lived = WeakRef.new(Object.new.tap { |object| def object.own = nil; object.own })
      Rbsight.profile(calls: true) do
        references = Thread.new { Array.new(100) { short_lived } }.value
        3.times { GC.start }
        p references.count(&:weakref_alive?) < 50
      end
    RUBY

    assert_equal "true\n", result.out
  end

  private

  def assert_unseen(flags, env = {})
    plain, recorded = [[], ["record"]].map { assert_success(workspace.ruby(*flags, ONLOOKER, *_1, env:)).out }

    assert_equal plain, recorded
    assert_operator json(saved).calls("Subject#guarded"), :>=, 80
    assert_equal([true], saved.tables.processes.map { _1.details["call_probes"] })
  end
end
