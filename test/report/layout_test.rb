# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/samples"

# What a text report puts first, and what it never leaves out.
class ReportLayoutTest < TestCase
  include Samples

  FRAMEWORK = Array.new(45) { "Lib#layer#{_1}@gem/lib.rb" }.join(" > ")
  REQUEST = "#{FRAMEWORK} > Users#index@users.rb:3 > #{FRAMEWORK} > Rates.current@app/models/rates.rb:4".freeze
  ROWS = [["main", "blocked", 600, "#{REQUEST} > Thread::Mutex#synchronize"],
          ["main", "blocked", 300, "#{REQUEST} > Pool#checkout@gem/pool.rb > Pool#wait@gem/pool.rb > Kernel#sleep"],
          ["main", "gc_mark", 100, "#{REQUEST} > (GC marking)"]].freeze

  def test_the_tree_keeps_the_frames_of_the_application
    rows = text(samples(ROWS), :tree).scan(/\d% .*?((?:\(\d+\) )?[A-Z]\w+[#.:]\S+)/).flatten

    assert_equal ["Lib#layer0", "(44) Users#index", "(45) Rates.current", "Thread::Mutex#synchronize",
                  "(1) Pool#wait", "Kernel#sleep"], rows
  end

  def test_a_focused_tree_is_rooted_at_its_method_and_keeps_it
    report = text(samples(ROWS), :tree, focus: /Lib#layer(3|20)\z/)

    assert_match(/call path\n.* 100\.0% +0  Lib#layer3 .*\n.*\(16\) Lib#layer20 /, report)
    refute_includes text(samples(ROWS), :"tree-html", focus: "Rates.current")[/Call tree.*Methods </m], "layer"
  end

  def test_a_core_method_is_shown_with_the_line_that_called_it
    assert_match(%r{method\n.*Thread::Mutex#synchronize  from /srv/app/models/rates.rb:4\n}, text(samples(ROWS), :flat))
    assert_match(/method\n.*synchronize .*rates.rb:4\n/, with_env("COLUMNS" => "66") { text(samples(ROWS), :flat) })
  end

  def test_at_most_three_lines_stand_before_a_table
    profiles = Dir[File.expand_path("../fixtures/v1-{sample,trace,memory}.rbsight", __dir__)]
               .map { Rbsight::Profile.load(_1) } << samples(ROWS, losses: { dropped_samples: 3, cut_stacks: 1 })
    profiles.product([{}, { hide_gems: true, thread: "main" }, { by: :thread }],
                     %i[flat tree graph]) do |one, how, kind|
      assert_equal(3, text(one, kind, **how).lines.index { _1.match?(/(total|self)%/) })
    end
  end

  def test_losses_are_announced_above_and_told_below
    lines = text(samples(ROWS, losses: { dropped_samples: 3 }), :tree).lines

    assert_includes lines.first, "(1 warning below)"
    assert_match(/\AWarning: 3 samples could not be kept/, lines.last)
  end

  def test_gc_time_is_one_figure
    profile = samples(ROWS, details: { gc_count: 2, gc_total_ns: 87 * MS, gc_longest_ns: 50 * MS, gc_exact: true })
    report = json(profile)

    assert_equal [100 * MS] * 3, [report["gc"]["total_ns"], report["states"]["gc_mark_ns"],
                                  report.figure("(GC marking)", "self_ns")]
    assert_includes text(profile, :flat), "GC: 2 collections, longest pause 50.0 ms; 100 ms in these samples."
  end

  def test_a_huge_limit_is_no_limit
    %i[flat graph tree annotate json html graph-html tree-html folded dot].each do |format|
      assert_includes text(samples(ROWS), format, limit: 10**20), format == :html ? "<html" : "Rates.current"
    end
  end
end
