# frozen_string_literal: true

require "pty"
require_relative "../test_helper"
require_relative "../support/documents"

# UPDATE_GOLDEN=1 rewrites the expected reports.
class ReportTest < TestCase
  include Documents

  def test_flat = assert_golden("flat", text(shop, :flat))
  def test_graph = assert_golden("graph", text(shop, :graph))
  def test_tree = assert_golden("tree", text(shop, :tree))
  def test_focused_raw_tree = assert_golden("focused_tree", text(shop, :tree, focus: "parse", raw_times: true))
  def test_narrow_flat = assert_golden("narrow_flat", text(shop, :flat, columns: 64, limit: 3))

  def test_json_fields
    report = json(shop)

    assert_equal({ "mode" => "trace", "measure" => "wall", "duration_ns" => 850 * MS, "losses" => {},
                   "overhead_ns" => 12_610_000 }, report.fields.except("processes", "threads", "functions"))
    assert_equal({ "name" => "App#run", "file" => "/app/app.rb", "line" => 10, "kind" => "ruby", "calls" => 1,
                   "self_ns" => 40 * MS, "total_ns" => 870 * MS }, report.function("App#run"))
    assert_equal({ "pid" => 100, "number" => 2, "name" => "worker", "count" => 1, "total_ns" => 120 * MS },
                 report["threads"][1])
    assert_equal([[100, true], [101, false]], report["processes"].map { _1.values_at("pid", "main") })
  end

  def test_text_is_short_and_says_what_it_left_out_but_json_is_whole
    wide = profile_with(document([["(main)", 0, 0], *Array.new(200) { ["(main) App#m#{_1}", 1, _1 < 10 ? 81 : 1] }]))

    assert_includes text(wide, :flat), "… 176 more methods with 17.5% self"
    assert_includes text(wide, :tree), "… 190 cheaper paths"
    assert_includes text(wide, :graph), "… 193 more methods"
    %i[flat tree].each { assert_equal 200, text(wide, _1, limit: 0).scan("App#m").size }
    assert_equal 201, json(wide).functions.size
  end

  def test_lines_fit_the_width
    rows = Array.new(60) { ["(main)#{" App##{"長い名前" * 12}" * _1}", 1, 10] }
    deep = profile_with(document(rows))

    %i[flat graph tree].product([60, 80, 120]) do |format, columns|
      widest = text(deep, format, columns: columns).lines(chomp: true).max_by { _1.size + _1.count("長い名前") }

      assert_operator widest.size + widest.count("長い名前"), :<=, columns, widest
    end
  end

  def test_control_characters_are_escaped
    name = "App#a\e]0;title\a\u202Eb"
    profile = profile_with(document([["(main)", 0, 1], ["(main) #{name}", 1, 1]]))

    %i[flat graph tree].each { assert_includes text(profile, _1), 'App#a\e]0;title\a\u202Eb' }
    assert_includes json(profile).names, name
  end

  def test_units
    rows = { 0.000007 => "7 ns", 0.0015 => "1.50 µs", 0.9999 => "1.00 ms", 12.34 => "12.3 ms", 61_000 => "61.0 s" }
    rows.each do |milliseconds, shown|
      one = document([["(main)", 0, 0]]).tap { _1[:measurements]["time"] = column([(milliseconds * MS).round]) }

      assert_match(/^#{shown} in total/, text(profile_with(one), :flat))
    end
  end

  def test_colour_only_on_a_terminal
    coloured = on_terminal

    assert_includes coloured, "\e[1m"
    assert_equal on_terminal("NO_COLOR" => "1"), coloured.gsub(/\e\[\d+m/, "")
    refute_includes on_terminal("TERM" => "dumb"), "\e"
    refute_includes text(shop, :tree), "\e"
  end

  def test_the_width_of_the_terminal_is_used
    assert_operator on_terminal("NO_COLOR" => "1").lines(chomp: true).map(&:size).max, :<=, 60
  end

  private

  def text(profile, format, columns: nil, **options)
    with_env("COLUMNS" => columns&.to_s) { super(profile, format, **options) }
  end

  def on_terminal(env = {})
    require "io/console"
    PTY.open do |screen, terminal|
      terminal.winsize = [24, 60]
      with_env({ "TERM" => "xterm", "NO_COLOR" => nil, "COLUMNS" => nil, **env }) { shop.report(:flat, terminal) }
      terminal.write("\0")
      terminal.flush
      screen.gets("\0", chomp: true).force_encoding(Encoding::UTF_8)
    end
  end

  def assert_golden(name, report)
    file = File.join(__dir__, "golden/#{name}.txt")
    File.write(file, report) if ENV["UPDATE_GOLDEN"]

    assert_equal File.read(file, encoding: Encoding::UTF_8), report
  end
end
