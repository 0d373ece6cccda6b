# frozen_string_literal: true

require_relative "counts_case"

class CountsReportsTest < CountsCase
  PROGRAM = <<~RUBY
    def leaf = nil
    def work
      spin(0.01)
      Integer(ENV.fetch("LEAVES", "100")).times { leaf }
    end
    4.times { work }
  RUBY

  def test_reports_give_calls_and_the_time_of_one
    profile = counted(PROGRAM)
    each = Rbsight.const_get(:Report)::Units.duration(total(profile, "Object#work").fdiv(4).round)

    assert_match(/ 4 +#{each} .*Object#work/, report("--limit", "0"))
    assert_match(/ 400 .*> Object#leaf/, report("-f", "graph", "--limit", "0"))
    assert_nil json(profile).function("Integer#times").fetch("calls")
    assert_equal ["400"], text(profile, :callgrind).scan(/^calls=(\d{3,}) 1$/).flatten
    %w[tree annotate folded speedscope firefox pprof dot html].each { report("-f", _1, "-o", "report.#{_1}") }
  end

  def test_a_filter_that_calls_cannot_follow_leaves_them_out
    profile = counted(PROGRAM)

    [{ state: "running" }, { from: "0" }].each { refute_includes json(profile, **_1).function("Object#work"), "calls" }
  end

  def test_diff_can_fail_on_calls
    { "a" => "100", "b" => "100", "c" => "110" }.each do |name, leaves|
      output_of(PROGRAM, "--calls", "-o", "#{name}.rbsight", env: { "LEAVES" => leaves })
    end
    gate = %w[--measure calls --ignore Object#spin --fail-above 5%]
    worse = rbsight("diff", *gate, "a.rbsight", "c.rbsight")

    assert_success rbsight("diff", *gate, "a.rbsight", "b.rbsight")
    assert_equal 1, worse.status, worse.err
    assert_match(/ 400 +440 .*Object#leaf/, worse.out)
  end

  def test_profiles_with_and_without_counts_do_not_mix
    output_of(PROGRAM, "--calls", "-o", "a.rbsight")
    output_of(PROGRAM, "-o", "b.rbsight")

    assert_refused rbsight("merge", "-o", "c.rbsight", "a.rbsight", "b.rbsight"), /with --calls and without --calls/
    assert_match(/a\.rbsight is recorded with --calls/, rbsight("diff", "a.rbsight", "b.rbsight").err)
    assert_match(/b\.rbsight: it has no counts/, rbsight("diff", "--measure", "calls", "a.rbsight", "b.rbsight").err)
    assert_match(/calls applies to sample mode/, run_sampled(PROGRAM, "--calls", mode: :memory).err)
  end

  def test_a_merge_has_no_count_for_a_method_that_one_part_could_not_count
    need_usual_build
    assert_success ruby(<<~RUBY, "-rrbsight")
      def leaf = nil
      def work = block_given? ? yield : leaf
      work { Rbsight.profile(calls: true) { work }.save("a.rbsight") }
      Rbsight.profile(calls: true) { work }.save("b.rbsight")
    RUBY
    assert_success rbsight("merge", "-o", "profile.rbsight", "a.rbsight", "b.rbsight")

    assert_equal([{ work: 1, leaf: 1 }, { leaf: 2 }], [calls_in(saved("b.rbsight")), calls_in(saved)])
  end
end
