# frozen_string_literal: true

require "json"
require "zlib"
require_relative "../test_helper"
require_relative "../support/documents"
require_relative "made_up"

# What can be told of the HTML reports without a browser; `rake test:viewer` uses one.
class PagesTest < TestCase
  include Documents

  def made_up = path("made_up.rbsight").tap { MadeUp.save(_1) }.then { Rbsight::Profile.load(_1) }
  def embedded(html) = JSON.parse(Zlib.gunzip(html[/id="rows">([^<]*)/, 1].unpack1("m0")))
  def words(html) = html.gsub(/<[^>]*>/, " ").split.join(" ")

  def assert_links_resolve(html)
    ids = html.scan(/ id="([^"]+)"/).flatten
    assert_equal ids.uniq, ids
    assert_empty html.scan(/ href="#([^"]+)"/).flatten - ids
  end

  def test_the_viewer_refers_to_nothing_outside_itself
    html = text(made_up, :html)
    assert_includes html, "default-src 'none'"
    assert_equal ["data:"], html.scan(/ (?:src|href)="(\w+:)?/).flatten
    refute_match(/^(?:import|export) /, html)
  end

  def test_what_a_filter_leaves_out_is_not_in_the_viewer
    assert_equal([[1, MadeUp::SOURCE.chomp]], embedded(text(made_up, :html))["files"].flat_map { _1["runs"] })
    rows = embedded(text(made_up, :html, thread: "worker"))
    assert_empty rows["files"].flat_map { _1["runs"] } + rows["events"]
    assert_equal 2, rows.dig("columns", "stacks.parent")
  end

  def test_the_source_of_cheap_library_methods_gives_way_unless_there_is_no_limit
    rows = [["App#run", 1, 1], ["App#run Lib#dear", 1, 9], ["App#run Lib#cheap", 1, 2]]
    sources = [0, 1, 2].map { { function: _1, line: (_1 * 10) + 1, text: "x" * 200_000 } }
    profile = profile_with(document(rows).merge(sources:))
    { {} => [[1, 11], true], { limit: 0 } => [[1, 11, 21], false] }.each do |options, expected|
      page = embedded(text(profile, :html, **options))
      assert_equal expected, [page["files"].flat_map { _1["runs"].map(&:first) }, page["sourcesCut"]]
    end
  end

  def test_the_periods_of_a_process_share_their_threads
    rows = embedded(text(Rbsight::Profile.merge(made_up, made_up), :html))
    assert_equal(%w[main worker sleeper], rows["threads"].map { _1["name"] })
    assert_equal [[0, 0], [1, 0]], rows["contexts"].map { _1.values_at("process", "thread") }.values_at(0, 6)
  end

  def test_the_graph_page_has_each_method_between_its_callers_and_callees
    html = text(shop, "graph-html")
    section = html.split("<tbody").find { _1.match?(/class="subject">.*App#render/) }
    assert_equal ["100 ms 10.0% 100 ms 30", "80.0 ms 8.0% 80.0 ms 7", "400 ms 40.0% 300 ms 1,200",
                  "480 ms 48.0% 480 ms 1,237", "100 ms 10.0% 100 ms 30"].sort,
                 section.lines.map { words(_1[/<td>.*/])[/\A.*?(?= [A-Z])/] }.sort
    assert_links_resolve html
  end

  def test_the_tree_page_nests_a_row_for_each_path
    html = text(shop, "tree-html")
    rows = html.scan(%r{--level:(\d+)">(.*?)</span>}).map { |level, row| "#{level} #{words(row)}" }
    assert_equal SHOP.size, rows.size
    assert_equal ["0 880 ms 88.0% 10.0 ms 0 (main)", "1 870 ms 87.0% 40.0 ms 1 App#run /app/app.rb:10"], rows.first(2)
    assert_equal html.scan("<details").size, html.scan("</details>").size
    assert_links_resolve html
  end

  def test_pruned_pages_say_so_and_keep_their_links_whole
    graph, tree = %w[graph-html tree-html].map { text(shop, _1, limit: 2) }
    assert_includes graph, "… 6 more methods"
    assert_includes tree, "… 10 cheaper paths"
    [graph, tree].each { assert_links_resolve _1 }
  end

  def test_a_stack_ten_thousand_deep_is_split_into_sections
    depth = 10_000
    rows = column([*0...depth])
    deep = document([["App#run", 1, 1]]).merge(
      stacks: { "parent" => rows - 1, "frame" => rows * 0 },
      measurements: { stack: depth - 1, context: 0, calls: 1, time: MS }.transform_values { column([_1]) }
    )
    html = text(profile_with(deep), "tree-html")
    levels = html.scan(/--level:(\d+)/).flatten.map(&:to_i)
    assert_equal [depth, 40], [levels.size, levels.max]
    assert_links_resolve html
    assert_equal depth, embedded(text(profile_with(deep), :html)).dig("columns", "stacks.parent")
  end

  def test_markup_in_a_command_or_a_name_stays_text
    meta = { "mode" => "trace", "measure" => "wall", "command" => "</title><script>\n" }
    marked = document([["<script>'&\"", 1, 1]]).merge(meta:)
    %w[html graph-html tree-html].each do |format|
      html = text(profile_with(marked), format)
      assert_includes html, "&lt;/title&gt;&lt;script&gt;\\n</title>"
      assert_equal format == "html" ? 4 : 0, html.scan("<script").size
    end
  end
end
