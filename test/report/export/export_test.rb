# frozen_string_literal: true

require "zlib"
require_relative "../../test_helper"
require_relative "../../support/documents"

# What needs no outside tool. `rake test:exports` reads each format with its own.
class ExportTest < TestCase
  include Documents

  FORMATS = %i[pprof speedscope firefox callgrind folded dot].freeze

  def folded(profile, **options)
    text(profile, :folded, **options).lines.to_h { |line| line.rpartition(" ").then { [_1[0], Integer(_1[2])] } }
  end

  def test_folded_joins_threads_and_processes
    stacks = folded(shop)
    assert_equal [12, 1000 * MS], [stacks.size + 1, stacks.values.sum]
    assert_equal 100 * MS, stacks["(main);App#run;Array#each;App#render;App#render"]
  end

  def test_filters_apply
    assert_equal({ "(thread);App#parse" => 120 * MS }, folded(shop, thread: "worker"))
    assert_equal 295 * MS, folded(shop, label: { job: "import" }).values.sum
    refute_match(/import|Lib#load/, Zlib.gunzip(text(shop, :pprof, thread: "worker")))
  end

  def test_pruned_paths_stay_in_their_callers_totals
    expected = { "(main)" => 10, "(main);App#run" => 40, "(main);App#run;Array#each" => 50, "(pruned)" => 120,
                 "(main);App#run;Array#each;(pruned)" => 400, "(main);App#run;(pruned)" => 380 }
    [{ min_percent: 41 }, { limit: 3 }].each do |options|
      assert_equal(expected, folded(shop, **options).transform_values { _1 / MS })
    end
  end

  def test_groups_become_roots_or_tracks
    assert_equal 150 * MS, folded(shop, by: "job")["job=import;(main);App#run;Lib#load"]
    profiles = JSON.parse(text(shop, :speedscope, by: "job"))["profiles"]
    assert_equal([["(no job)", 705 * MS], ["job=import", 295 * MS]], profiles.map { _1.values_at("name", "endValue") })
    %i[pprof callgrind dot].each do |format|
      assert_match(/--by has no meaning/, assert_raises(Rbsight::Error) { text(shop, format, by: "job") }.message)
    end
  end

  def test_a_group_may_go_by_the_stack
    assert_equal 150 * MS, folded(shop, by: "gem").find { |stack, _| stack.match?(/\Agem=lib.*;Lib#load\z/) }.last
  end

  def test_a_wait_is_a_callee
    parts = document([["(main)", 0, 10], ["(main) App#run", 1, 40]])
    parts[:measurements]["wait"] = column([0, 30 * MS])
    assert_equal({ "(main)" => 10 * MS, "(main);App#run" => 10 * MS, "(main);App#run;(waiting)" => 30 * MS },
                 folded(profile_with(parts)))
  end

  # App#run and App#render call each other, and at the bottom is App#log. Only `measured` stacks took time.
  def deep(depth, measured)
    parts = document([["App#run", 1, 1], ["App#render", 1, 1], ["App#log", 1, 1]])
    profile_with(parts.merge(
                   stacks: { "parent" => column([*-1...depth]), "frame" => column([*([0, 1] * (depth / 2)), 2]) },
                   measurements: { "stack" => column(measured), "context" => column(measured.map { 0 }),
                                   "time" => column(measured.map { 1 }) }
                 ))
  end

  def test_a_deep_stack_is_whole
    profile = deep(10_000, [10_000])
    assert_equal([10_001], folded(profile).keys.map { _1.split(";").size })
    FORMATS.each { refute_empty text(profile, _1) }
  end

  def test_a_trace_of_deep_recursion_is_shortened_and_keeps_its_figures
    stacks = folded(deep(10_000, [*0..10_000])).transform_keys { _1.split(";") }
    own = stacks.group_by { |names, _| names.last }.transform_values { _1.sum(&:last) }
    assert_equal({ "App#run" => 5000, "App#render" => 5000, "App#log" => 1 }, own)
    longest = stacks.keys.find { _1.last == "App#log" }
    assert_equal [502, "(recursion left out)"], [stacks.keys.map(&:size).max, longest[500]]
  end

  # App#run takes 90 ms in spans of 10 and 20, around App#log; App#parse has no span.
  def timed(details = {}, events = [])
    parts = document([["App#run", 0, 90], ["App#run App#log", 0, 5], ["App#parse", 0, 7]])
    parts[:processes][0][:details] = details
    spans = { "stack" => [0, 0, 1], "context" => [0, 0, 0], "start_ns" => [15 * MS, 0, 10 * MS],
              "duration_ns" => [20 * MS, 10 * MS, 5 * MS] }
    profile_with(parts.merge(events: events, timeline: spans.transform_values { column(_1) }))
  end

  def weights(profile, **options) = JSON.parse(text(profile, :speedscope, **options)).dig("profiles", 0, "weights")

  def test_a_timeline_gives_the_order_and_the_measurements_give_the_weights
    assert_equal [30, 5, 60, 7].map { _1 * MS }, weights(timed)
  end

  def test_a_thinned_timeline_is_used_only_on_request
    thinned = timed("timeline_grain_ns" => MS)
    assert_equal [90, 5, 7].map { _1 * MS }, weights(thinned)
    assert_equal weights(timed), weights(thinned, timeline: true)
  end

  def test_firefox_cuts_long_samples_and_keeps_their_sum
    samples = JSON.parse(text(timed("interval_ns" => MS), :firefox)).dig("threads", 0, "samples")
    assert_equal [*0..34, 850], samples["time"]
    assert_in_delta 102, samples["weight"].sum, 1e-9
  end

  def test_firefox_has_a_marker_for_each_query
    event = { context: 0, kind: "sql", name: 'SELECT "a"', times: 2, duration_ns: 3 * MS,
              spans: [MS, MS, 5 * MS, 2 * MS] }
    markers = JSON.parse(text(timed({}, [event]), :firefox)).dig("threads", 0, "markers")
    assert_equal [[1, 5], [2, 7], 'SELECT "a"'], [markers["startTime"], markers["endTime"], markers["data"][0]["text"]]
  end

  def test_dot_marks_the_calls_that_pass_through_what_it_left_out
    graph = text(shop, :dot, limit: 3)
    ids = graph.scan(/^  (m\d+) \[label="(.*?)\\n/).to_h.invert
    assert_equal ["(main)", "App#run", "Array#each"], ids.keys
    assert_equal [[" 145 ms"]], graph.scan(/#{ids["App#run"]} -> #{ids["Array#each"]} \[label="(.*)".*dashed/)
  end

  def test_released_files_are_exported
    Dir[File.expand_path("../../fixtures/*.rbsight", __dir__)].each do |file|
      profile = Rbsight::Profile.load(file)
      tables = profile.tables
      assert_equal tables.total(tables.amount), folded(profile).values.sum, file
      FORMATS.each { refute_empty text(profile, _1) }
    end
  end

  def test_the_ending_of_a_name_picks_the_format
    shop.save(path("profile.rbsight"))
    { "a.pb.gz" => :pprof, "a.speedscope.json" => :speedscope, "a.firefox.json" => :firefox }.each do |name, format|
      assert_success rbsight("report", "-o", name)
      assert_equal text(shop, format).b, File.binread(path(name))
    end
  end

  def test_recording_and_saving_load_no_gem
    result = ruby(<<~RUBY)
      before = $LOADED_FEATURES.dup
      %w[rbsight rbsight/rack].each { require _1 }
      Rbsight.profile { 1.to_s }.save("profile.rbsight")
      puts ($LOADED_FEATURES - before).grep_v(/rbsight/)
    RUBY
    assert_equal "", assert_success(result).out
  end

  def test_every_format_suits_any_io_in_a_trap_without_rubygems
    result = ruby(<<~RUBY, "-E", "UTF-8:UTF-8", "--disable-gems")
      require "rbsight"
      profile = Rbsight.profile(mode: :trace) { Rbsight.label(name: "é") { 1.to_s } }
      trap(:USR1) do
        #{FORMATS + %i[flat graph tree json html graph-html tree-html]}.each do |format|
          File.open(format.name, "w") { profile.report(format, _1) }
        end
        exit
      end
      Process.kill(:USR1, Process.pid)
      sleep
    RUBY
    assert_empty assert_success(result).err
    assert_includes Zlib.gunzip(File.binread(path("pprof"))).b, "é".b
  end
end
