# frozen_string_literal: true

require "shellwords"
require_relative "memory_case"
require_relative "../../lib/rbsight/analysis/places"

class MemoryReportTest < MemoryCase
  DOCS = File.join(Workspace::ROOT, "docs")
  Places = Rbsight.const_get(:Analysis)::Places

  def shop = Rbsight::Profile.load(File.join(Workspace::ROOT, "test/fixtures/v1-memory.rbsight"))
  def rows(**options) = text(shop, :flat, **options).split("\n\n")[1].lines.map { _1.strip.split(/ {2,}/) }

  def test_the_flat_report_ranks_by_the_chosen_measure
    assert_equal %w[self self% objects retained total total% method], rows[0]
    assert_equal ["501 kB", "97.7%", "20", "0", "501 kB", "97.7%", "block in Object#print_labels"], rows[1].first(7)
    assert_equal ["40", "65.6%", "1.60 kB", "40", "65.6%", "block in Object#take"],
                 rows(measure: :retained_objects)[1].first(6)
  end

  def test_what_retains_nothing_is_left_out_of_reports_of_retention
    %i[flat graph tree annotate].each do |format|
      assert_includes text(shop, format), "Object#print_labels"
      refute_includes text(shop, format, measure: :retained_bytes), "Object#print_labels"
    end
    assert_equal %w[thread main], rows(by: :thread, measure: :retained_bytes).map(&:last)
  end

  def test_annotate_shows_bytes_by_line
    assert_match(/^501 kB +97.7% +501 kB +97.7% +4  def print_labels/, text(shop, :annotate))
  end

  def test_every_split_adds_up_to_the_totals
    report = json(shop)
    splits = [*%w[threads classes gems].map { report[_1] }, *%i[line job process].map { json(shop, by: _1)["by"] }]

    AMOUNTS.each do |amount|
      sums = splits.map { |split| split.sum { _1["total_#{amount}"] } }

      assert_equal [report["total_#{amount}"]], sums | [report.functions.sum { _1["self_#{amount}"] }]
    end
  end

  def test_a_measure_outlives_filtering_saving_and_merging
    shop.filter(measure: :retained_bytes).save(path("a.rbsight"))
    merged = Rbsight::Profile.merge(saved("a.rbsight"), saved("a.rbsight"))

    assert_equal [:retained_bytes, 3200], [merged.measure, by(:class, merged, "retained_bytes").fetch("Order")]
  end

  def test_a_gem_pays_for_the_core_methods_that_it_calls_but_not_for_the_blocks
    write("gems/tiny-json-1.2.0/lib/tiny.rb", "Tiny = Struct.new(:a)\ndef tiny = Array.new(2) { Tiny.new(yield) }")
    recording = recorded(<<~RUBY)
      require_relative "gems/tiny-json-1.2.0/lib/tiny"
      tiny { 3.times { Tiny.new } }
    RUBY

    assert_equal({ "(app)" => 6, "tiny-json" => 2 }, by(:gem, recording, class_name: "Tiny"))
    assert_equal({ "(app)" => 8 }, by(:gem, recording, class_name: "Tiny", hide_gems: true))
  end

  def test_gems_are_named_without_their_versions
    names = { "/b/gems/nokogiri-1.16.0-x86_64-linux/lib/n.rb" => "nokogiri",
              "/b/gems/aws-sdk-s3-1.0.0.rc1/lib/a.rb" => "aws-sdk-s3",
              "/b/gems/http-2-1.0.2/lib/h.rb" => "http-2",
              "/b/bundler/gems/rails-0123456789ab/activerecord/lib/a.rb" => "rails",
              "/usr/lib/ruby/3.1.0/psych/parser.rb" => "psych (standard library)",
              "/usr/lib/ruby/3.1.0/set.rb" => "set (standard library)", "/srv/app/gems.rb" => "(app)" }

    assert_equal(names, names.to_h { |file, _| [file, Places.gem_of(file)] })
  end

  def test_mistakes_are_named
    trace = Rbsight::Profile.load(File.join(Workspace::ROOT, "test/fixtures/v1-trace.rbsight"))
    { /Did you mean retained_bytes/ => -> { shop.filter(measure: :retained_byte) },
      /Choose from: wall\./ => -> { trace.filter(measure: :bytes) },
      /no class Cart; it has .*Order/ => -> { shop.filter(class_name: "Cart") },
      /only a memory profile/ => -> { trace.filter(class_name: "Cat") },
      /every applies to memory mode/ => -> { Rbsight.start(every: 10) },
      /from 1 to 1000000, not 0/ => -> { Rbsight.start(mode: :memory, every: 0) } }.each do |message, mistake|
      assert_match message, assert_raises(ArgumentError, Rbsight::Error, &mistake).message
    end
  end

  # Sizes differ between Rubies, so the rows are compared by their names.
  tag :usual_build
  def test_the_recipe_finds_the_leak_and_its_remedy_ends_it
    source = File.read(File.join(DOCS, "examples/leak.rb"))
    write("leak.rb", source)
    steps = File.read(File.join(DOCS, "memory.md"), encoding: "UTF-8").scan(/^\$ rbsight (.*)\n((?:(?!\$|```).*\n)*)/)
    names = ->(output) { output.scan(/^[\d.]+ MB \(.*?\): (.*)|made at (\S+)/) }

    assert_equal 2, names[steps.last.last].size
    steps.each { |command, shown| assert_equal names[shown], names[assert_success(rbsight(*command.shellsplit)).out] }
    assert_operator json(recorded(source.sub("[[name, at]]", "[name]")))["total_retained_bytes"], :<, 30_000
  end
end
