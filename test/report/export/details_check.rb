# frozen_string_literal: true

require_relative "../../test_helper"
require_relative "../../support/documents"
require_relative "../../viewer/made_up"
require_relative "readers"

# What the tools find besides totals: labels, lines, call counts, threads and markers.
class ExportDetailsCheck < TestCase
  include Documents
  include Readers

  parallelize_me!

  def made_up = Rbsight::Profile.load(path("made_up.rbsight").tap { MadeUp.save(_1) })

  def test_go_finds_calls_and_labels
    file = export(shop, :pprof)
    assert_match(/^ +1237 .* App#render$/, go_pprof(file, "-top", "-sample_index=calls"))
    assert_match(/accounting for 295ms/, go_pprof(file, "-top", "-tagfocus=job=import"))
    assert_match(/accounting for 80ms/, go_pprof(file, "-top", "-tagfocus=pid=101"))
  end

  def test_pprof_format_finds_lines_labels_and_the_interval
    found = npm_reader(:pprof, export(made_up, :pprof))
    assert_equal [%w[samples/count wall/nanoseconds], MS, 1000 * MS], found.values_at("types", "period", "duration")
    assert_equal(3000, found["samples"].sum { _1["values"].first })
    on_line = found["samples"].select { _1["leaf"] == ["App#render", "/app/app.rb", 22] }
    assert_equal(500 * MS, on_line.sum { _1["values"].last })
    query = found["samples"].find { _1["values"].first == 400 }
    assert_equal({ "thread" => "main", "state" => "running", "tier" => "interpreter", "route" => "GET /users" },
                 query["labels"].except("pid"))
  end

  def test_callgrind_annotate_finds_calls
    tree = callgrind_annotate(export(shop, :callgrind), "--auto=no", "--tree=caller")
    assert_match(/400,000,000 +< \?\?\?:Array#each \(1,200x\)/, tree)
    assert_match(%r{80,000,000 +< /app/app.rb:App#run \(7x\)}, tree)
    assert_match(%r{ 0 +< /app/app.rb:App#render \(30x\)}, tree)
  end

  def test_callgrind_annotate_finds_the_misses_of_a_line
    source = "def name_of(thing) = thing.to_s\n500.times { name_of(1.5); name_of(:a) }\n"
    profile = profile_of(source, mode: :sites)
    site = json(profile)["sites"].find { _1["method"] == "to_s" }
    listing = callgrind_annotate(export(profile, :callgrind), "--show=Misses,Calls", "--sort=Misses")
    assert_operator site["misses"], :>, 900
    assert_equal(site.values_at("misses", "calls"),
                 listing[/^.*def name_of/].scan(/[\d,]+/).map { Integer(_1.delete(",")) })
  end

  def test_firefox_finds_markers_in_the_order_of_time
    with_firefox(export(made_up, :firefox, thread: "main")) do |ask|
      markers = ask.call("thread", "markers", "--list", "--limit", "0").fetch("flatMarkers")
      routes = markers.select { _1["name"] == "route" }
      assert_equal(["GET /users"], routes.map { _1["label"] })
      assert_includes markers.map { _1["name"] }, "GC"
      ask.call("zoom", "push", routes.first.fetch("handle"))
      functions = ask.call("thread", "functions", "--limit", "0").fetch("functions")
      assert_equal "Db#query", functions.max_by { _1["selfSamples"] }["name"]
    end
  end

  def test_firefox_finds_processes_and_threads
    with_firefox(export(shop, :firefox)) do |ask|
      threads = ask.call("thread", "list", "--sort", "index").fetch("threads")
      assert_equal([%w[100 main], %w[100 worker], %w[101 main]], threads.map { _1.values_at("pid", "name") })
    end
  end

  def test_an_empty_profile_opens
    empty = profile_with(document([]))
    %i[speedscope firefox folded].each { assert_empty public_send(_1, export(empty, _1)), _1 }
    assert_empty npm_reader(:pprof, export(empty, :pprof))["samples"]
    assert_empty drawn_nodes(export(empty, :dot))
    assert_match(/PROGRAM TOTALS/, callgrind_annotate(export(empty, :callgrind)))
  end
end
