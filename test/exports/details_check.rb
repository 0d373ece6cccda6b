# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/documents"
require_relative "readers"

# What the tools find besides totals: labels, lines, call counts, threads and markers.
class ExportDetailsCheck < TestCase
  include Documents
  include Readers

  parallelize_me!

  LABELLED = <<~RUBY
    def spin(seconds)
      stop = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) + seconds
      Array.new(1000) { "garbage" } while Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) < stop
    end
    Rbsight.label(job: "first") { spin(0.1) }
    GC.start
    Rbsight.label(job: "<second>") { sleep 0.1 }
  RUBY

  def labelled = profile_of(LABELLED, mode: :sample)

  def test_go_finds_calls_and_labels
    file = export(shop, :pprof)
    assert_match(/^ +1237 .* App#render$/, go_pprof(file, "-top", "-sample_index=calls"))
    assert_match(/accounting for 295ms/, go_pprof(file, "-top", "-tagfocus=job=import"))
    assert_match(/accounting for 80ms/, go_pprof(file, "-top", "-tagfocus=pid=101"))
  end

  def test_pprof_format_finds_lines_and_the_interval
    profile = labelled
    found = npm_reader(:pprof, export(profile, :pprof))
    assert_equal [%w[samples/count wall/nanoseconds], MS, profile.duration_ns],
                 found.values_at("types", "period", "duration")
    report = json(profile)
    assert_equal(report["samples"], found["samples"].sum { _1["values"].first })
    on_line = found["samples"].select { _1["leaf"].drop(1) == [path("program.rb"), 3] }
    assert_equal(report.rows_at("lines", path("program.rb"), 3).sum { _1["self_ns"] },
                 on_line.sum { _1["values"].last })
  end

  def test_pprof_format_finds_labels
    asleep = npm_reader(:pprof, export(labelled, :pprof))["samples"]
             .select { _1["leaf"].first == "Kernel#sleep" }.max_by { _1["values"].last }
    assert_equal({ "thread" => "main", "state" => "blocked", "job" => "<second>" }, asleep["labels"].except("pid"))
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
    with_firefox(export(labelled, :firefox)) do |ask|
      markers = ask.call("thread", "markers", "--list", "--limit", "0").fetch("flatMarkers")
      assert_equal(%w[first <second>], markers.select { _1["name"] == "job" }.map { _1["label"] })
      assert_includes markers.map { _1["name"] }, "GC"
      ask.call("zoom", "push", markers.find { _1["label"] == "<second>" }.fetch("handle"))
      assert_equal "Kernel#sleep", ask.call("thread", "functions", "--limit", "1").dig("functions", 0, "name")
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
