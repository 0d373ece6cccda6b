# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/documents"

class FilterTest < TestCase
  include Documents

  def test_unfiltered_figures_count_recursion_once
    assert_equal({ "(main)" => [0, 10, 880], "(thread)" => [1, 0, 120], "App#run" => [1, 40, 870],
                   "Array#each" => [3, 95, 595], "App#render" => [1237, 480, 480], "Lib#load" => [2, 150, 295],
                   "App#parse" => [12, 220, 220], "App#log" => [5, 5, 5] }, figures)
  end

  def test_process
    assert_equal [1230, 400, 400], figures(process: :main)["App#render"]
    assert_equal({ "(main)" => [0, 0, 80], "App#run" => [0, 0, 80], "App#render" => [7, 80, 80] },
                 figures(process: 101))
  end

  def test_thread_by_name_or_number
    ["worker", 2].each do |thread|
      assert_equal({ "(thread)" => [1, 0, 120], "App#parse" => [4, 120, 120] }, figures(thread: thread))
    end
    assert_equal [8, 100, 100], figures(thread: "main")["App#parse"]
  end

  def test_label
    assert_equal({ "(main)" => [0, 0, 295], "App#run" => [0, 0, 295], "Lib#load" => [2, 150, 295],
                   "Array#each" => [2, 45, 145], "App#parse" => [8, 100, 100] }, figures(label: { job: :import }))
  end

  def test_focus_keeps_the_callers_but_not_their_own_time
    assert_equal({ "(main)" => [0, 0, 295], "App#run" => [1, 0, 295], "Lib#load" => [2, 150, 295],
                   "Array#each" => [2, 45, 145], "App#parse" => [8, 100, 100] }, figures(focus: /load/))
  end

  def test_ignore_drops_callees_too_and_wins_over_focus
    assert_equal [4, 120, 120], figures(ignore: "Lib#")["App#parse"]
    assert_equal %w[(thread) App#parse], figures(ignore: "Lib#", focus: "parse").keys.sort
  end

  def test_hide_gems_gives_their_time_to_the_caller_and_keeps_callbacks
    assert_equal({ "App#run" => [1, 235, 870], "Array#each" => [1, 50, 450], "App#parse" => [12, 220, 220] },
                 figures(hide_gems: true).slice("App#run", "Array#each", "App#parse", "Lib#load"))
  end

  def test_raw_times
    assert_equal 492_370_000, json(shop, raw_times: true).figure("App#render", "self_ns")
  end

  def test_sort_limit_and_min_percent
    { self: %w[App#render App#parse], total: %w[(main) App#run], calls: %w[App#render App#parse],
      name: %w[(main) (thread)] }.each { |key, names| assert_equal names, json(shop, sort: key, limit: 2).names }
    assert_equal %w[App#render App#parse Lib#load], json(shop, min_percent: 15).names
  end

  def test_filter_returns_a_new_frozen_profile_that_can_be_saved
    before = figures
    filtered = shop.filter(focus: "parse", hide_gems: true).save(path("filtered.rbsight"))

    assert_predicate filtered, :frozen?
    assert_equal before, figures
    assert_equal json(shop, focus: "parse", hide_gems: true).fields, json(saved("filtered.rbsight")).fields
  end

  def test_every_flag_reaches_its_filter
    shop.save(path("profile.rbsight"))
    { %w[--process 101] => { process: 101 }, %w[--thread worker] => { thread: "worker" },
      %w[--label job=import] => { label: { job: "import" } }, %w[--focus load] => { focus: "load" },
      %w[--ignore render --hide-gems --raw-times] => { ignore: "render", hide_gems: true, raw_times: true },
      %w[--sort total --limit 3] => { sort: :total, limit: 3 }, %w[--min-percent 9.5] => { min_percent: 9.5 } }
      .each { |flags, options| assert_equal text(shop, :json, **options), rbsight("report", "-fjson", *flags).out }
  end

  def test_a_filter_that_matches_nothing_says_what_there_is
    { { process: 7 } => "no process 7; it has 100 (main), 101", { thread: "x" } => "it has main, worker",
      { label: { job: "x" } } => "it has job=import", { focus: "nope" } => "matches /nope/" }.each do |filter, message|
      assert_includes assert_raises(Rbsight::Error) { shop.filter(**filter) }.message, message
    end
  end

  def test_bad_values_are_refused
    { { focus: "(" } => "not a valid regular expression", { limit: -1 } => "limit must be",
      { min_percent: 101 } => "from 0 to 100", { sort: :totl } => "Did you mean total?",
      { focsu: "a" } => "Did you mean focus?" }.each do |options, message|
      assert_includes assert_raises(ArgumentError) { text(shop, :flat, **options) }.message, message
    end
  end

  def test_every_format_takes_a_filter_that_leaves_nothing
    %i[flat graph tree].each { assert_includes text(shop, _1, ignore: "."), "Nothing" }
    assert_empty json(shop, ignore: ".").functions
  end

  def test_merging_adds_figures_and_shares_paths
    other = profile_with(document([["(main)", 0, 1], ["(main) App#run", 2, 9], ["(main) App#new", 1, 3]]))
    merged = Rbsight::Profile.merge(shop, other)

    assert_equal shop.node_count + 1, merged.node_count
    assert_equal({ "App#run" => [3, 49, 879], "App#new" => [1, 3, 3] }, figures(merged).slice("App#run", "App#new"))
  end

  def test_unlike_profiles_do_not_merge
    cpu = profile_with(document.merge(meta: { "mode" => "trace", "measure" => "cpu" }))

    assert_match "different measures: wall and cpu",
                 assert_raises(Rbsight::Error) { Rbsight::Profile.merge(shop, cpu) }.message
    assert_raises(ArgumentError) { Rbsight::Profile.merge }
  end

  private

  # name => [calls, self ms, total ms]
  def figures(profile = shop, **filters)
    json(profile, **filters).functions.to_h { [_1["name"], [_1["calls"], _1["self_ns"] / MS, _1["total_ns"] / MS]] }
  end
end
