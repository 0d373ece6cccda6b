# frozen_string_literal: true

require_relative "../../test_helper"
require_relative "../../support/known_answers"
require_relative "readers"

# Every method's self and total figures, as each tool finds them, are those of `report -f json`.
class ExportTotalsCheck < TestCase
  include Readers

  parallelize_me!

  Terminal = Rbsight.const_get(:Report)::Terminal
  Units = Rbsight.const_get(:Report)::Units
  MODES = Rbsight.const_get(:Recording)::Options::MEASURES.keys
  # The others take minutes together.
  TELLING = { "markup_in_names" => MODES, "non_utf8_names" => %i[sample], "deep_stack" => %i[sample trace],
              "fork_children" => %i[sample], "recursion_direct_and_mutual" => %i[trace] }.freeze
  FIELDS = { "time" => "ns" }.freeze
  MOST_THREADS = 10

  KnownAnswers.programs("survival/*").each do |program|
    name = File.basename(program, ".rb")
    (ENV["SURVIVAL"] == "all" ? MODES : TELLING.fetch(name, [])).each do |mode|
      define_method(:"test_#{name}_in_#{mode}_mode") { assert_totals(recorded(program, "--mode", mode.name)) }
    end
  end

  def test_a_trace_with_waits = assert_totals(recorded("sample/waiting_threads.rb", "--mode", "trace"))

  def test_native_frames
    FileUtils.cp(File.expand_path("../../fixtures/v1-native.rbsight", __dir__), path("profile.rbsight"))
    assert_totals(saved)
  end

  def test_counts_of_allocations
    assert_totals(recorded("survival/exception_unwinding.rb", "--mode", "trace", "--measure", "allocations"))
  end

  private

  def recorded(program, *flags)
    rbsight("record", "--quiet", *flags, "--", *Workspace::RUBY, File.expand_path(program, KnownAnswers::PROGRAMS))
    saved
  end

  def assert_totals(profile)
    tables = profile.tables
    amount = tables.amount
    fields = %w[self total].map { "#{_1}_#{FIELDS.fetch(amount, amount)}" }
    ours = json(profile).functions.map { _1.values_at("name", *fields) }
    shown = safe(ours)
    filed = with_files(profile, fields)
    { pprof: filed, speedscope: filed, firefox: filed, callgrind: shown, folded: safe(filed) }.each do |format, rows|
      by = "process" if format == :firefox && tables.threads.size > MOST_THREADS
      assert_rows(rows, public_send(format, export(profile, format, by: by)), format)
    end
    assert_drawn(shown, drawn_nodes(export(profile, :dot)), amount)
    assert_equal_to_itself if ours.any?
  end

  def safe(rows) = rows.map { |name, *figures| [Terminal.safe(name), *figures] }

  # Tools that show a name alone get the file of a top level in its name.
  def with_files(profile, fields)
    functions = json(profile).functions
    scripts = functions.select { _1["name"].end_with?("<main>") }.uniq { _1["file"] }
    unnamed = /(?:<top \(required\)>|<compiled>|singleton class#{"|<main>" unless scripts.one?})\z/
    functions.map do |row|
      file = Rbsight.const_get(:Model)::SourcePath.short(row["file"]) if row["file"] && unnamed.match?(row["name"])
      [[row["name"], *file].join(" "), *row.values_at(*fields)]
    end
  end

  def assert_equal_to_itself
    %w[text html].each do |format|
      result = assert_success(rbsight("diff", "profile.rbsight", "profile.rbsight", "-f", format, "--fail-above", "0"))
      assert_includes result.out, "No significant change."
    end
  end

  # Some tools join the methods that share a name, and totals cannot be added up.
  def assert_rows(ours, theirs, format)
    shared = ours.map(&:first).tally.select { |_, count| count > 1 }
    expected, found = [ours, theirs].map do |rows|
      sums = rows.group_by(&:first).to_h do |name, alike|
        [name, [alike.sum { _1[1] }, shared.key?(name) ? 0 : alike.first.last]]
      end
      sums.reject { |_, figures| figures.all?(&:zero?) }.except("(all)", "(waiting)", "(recursion left out)")
    end
    assert_equal [[], []], [expected.to_a - found.to_a, found.to_a - expected.to_a], format
  end

  def assert_drawn(ours, nodes, amount)
    unit = Rbsight.const_get(:Model)::Metrics.unit_of(amount)
    expected = ours.map { |name, *sums| [Terminal.fit(name, 100), *sums.map { Units.amount(_1, unit) }] }
    found = nodes.map { |name, *lines| [name, *lines.filter_map { _1[/\A(?:self|total) (.*) \(/, 1] }] }
    assert_equal ours.empty?, found.empty?
    assert_empty found - expected
  end
end
