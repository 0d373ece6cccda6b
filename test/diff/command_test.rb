# frozen_string_literal: true

require_relative "diff_case"

class DiffCommandTest < DiffCase
  def changed(path, calls, time) = document(SHOP.map { _1.first == path ? [path, calls, time, *_1[3]] : _1 })
  def slower = changed("(main) App#run App#log", 500, 405)

  def counted(allocations)
    document([["App#run", 1, 0], ["App#run App#log", 1, 0]]).tap do |parts|
      parts[:meta]["measure"] = "allocations"
      parts[:measurements] = parts[:measurements].except("time", "overhead").merge("allocations" => column(allocations))
    end
  end

  def test_text
    assert_equal File.read(File.join(__dir__, "golden.txt"), encoding: "UTF-8"), run_diff(document, slower).out
  end

  def test_json
    result = compare(document, slower)
    assert_equal ["worse", true, 0.4], result.values_at("verdict", "significant", "change")
    time, calls = [[5 * MS, 405 * MS, 400 * MS, 0], [5, 500, 495, 0]].map do |figures|
      %w[before after change error significant].zip([*figures, true]).to_h
    end
    assert_equal ["App#log", time, time, calls], result["functions"].first.values_at("name", "self", "total", "calls")
    assert_equal [880 * MS, 1280 * MS], row(result, "(main)")["total"].values_at("before", "after")
  end

  def test_a_profile_equals_itself
    result = compare(document, document)
    assert_equal ["unchanged", 0], result.values_at("verdict", "change")
    assert_equal [0], result["functions"].map { _1["self"]["change"] }.uniq
  end

  def test_fail_above
    failed = run_diff(document, slower, "--fail-above", "5%")
    assert_equal "rbsight: the whole grew by 40.0%, which is more than the 5% of --fail-above\n", failed.err
    assert_equal 1, failed.status
    assert_success run_diff(document, slower, "--fail-above", "50")
    assert_success run_diff(slower, document, "--fail-above", "0%")
    noisy = document(SHOP.map { |path, calls, time, context| [path, calls, time * 6 / 5, context] })
    assert_match(/noise could explain/, assert_success(run_diff(document, noisy, "--fail-above", "5%")).err)
  end

  def test_counts_are_held_to_a_percent
    assert_equal 1, run_diff(counted([900, 100]), counted([900, 120]), "--fail-above", "1%").status
    assert_equal "mixed", compare(counted([900, 100]), counted([800, 200]))["verdict"]
    assert_equal ["worse", nil], compare(counted([0, 0]), counted([0, 20])).values_at("verdict", "change")
    assert_equal "unchanged", compare(counted([0, 0]), counted([0, 0]))["verdict"]
  end

  def test_filters_apply_to_both_sides
    assert_equal "unchanged", compare(document, slower, "--label", "job=import")["verdict"]
    assert_refused run_diff(document, slower, "--thread", "none"), /before0: the profile has no thread "none"/
  end

  # A profile of functions, each given as [name, file, line], that took 10 ms, 20 ms and so on.
  def of_functions(*functions)
    document(functions.each_index.map { ["f#{_1}", 1, (_1 + 1) * 10] })
      .merge(functions: functions.map { |name, file, line| { name:, kind: "ruby", file:, line: } })
  end

  def test_methods_match_across_lines_versions_and_checkouts
    checkouts = [["/old", "1.0.2", 3, "__123_45"], ["/srv/new", "0123456789ab", 70, "___98_760"]]
    before, after = checkouts.map do |root, version, line, hash|
      of_functions(["App#run", "#{root}/app#{line}.rb", line], ["<main>", "#{root}/run#{line}.rb", 0],
                   ["<top (required)>", "#{root}/a/user.rb", 0], ["<top (required)>", "#{root}/b/user.rb", 0],
                   ["<top (required)>", "#{root}/gems/rack-#{version}/lib/user.rb", 0],
                   ["<top (required)>", "#{root}/gems/puma-#{version}/lib/user.rb", 0],
                   ["View#_app_views_show_html_erb#{hash}", "#{root}/show.html.erb", 0])
    end
    rows = compare(before, after)["functions"]
    assert_equal (1..7).map { [_1 * 10 * MS] * 2 }, rows.map { _1["self"].values_at("before", "after") }.sort
    assert_equal ["/srv/new/app70.rb", 70], rows.find { _1["name"] == "App#run" }.values_at("file", "line")
  end

  def test_what_cannot_be_compared_is_refused
    sampled = document.merge(meta: { "mode" => "sample", "measure" => "wall" })
    assert_refused run_diff(document, sampled), /modes: before0 is in trace mode, and after0 is in sample mode/
    assert_refused run_diff(document, counted([1, 1])), /different measures: before0 is of wall, and after0 is of alloc/
    bare = document.tap { _1[:processes][0][:details] = { "c_calls" => false } }
    assert_refused run_diff(document, bare), /after0 is without C calls/
    assert_refused run_diff(document, document([])), /after0: it has no measured time/
    assert_refused run_diff([document, document], slower), /before0 and before1 are the same run/
  end

  def test_bad_flags_are_refused
    { %w[--fail-above lots] => /takes a percentage/, %w[--drift -5] => /takes a percentage/,
      %w[--limit -1] => /whole number/, %w[-f pprof] => /unknown format/,
      %w[-o x.folded] => /text, JSON or HTML/ }.each do |flags, message|
      assert_refused run_diff(document, slower, *flags), message, status: 2
    end
    [%w[a], %w[a b c], %w[a --after b], %w[--before a b]].each do |arguments|
      assert_refused rbsight("diff", *arguments), /needs two profiles/, status: 2
    end
    assert_refused run_diff(document, slower, "-o", path("after0")), /would overwrite/
    assert_refused run_diff(document, slower, "-o", write("other", Native.encode(document))), /would overwrite/
  end

  def test_differences_of_setting_and_losses_are_noted
    other = slower.tap { _1[:processes].each { |process| process.update(ruby: "3.4.1", losses: { "ractors" => 1 }) } }
    assert_equal ["Ruby was 3.1.0 before, and 3.4.1 after.", "after0 is incomplete: ractors, 2."],
                 compare(document, other)["notes"]
  end

  def test_profiles_of_the_first_format_can_be_compared
    files = Dir[File.join(Workspace::ROOT, "test/fixtures/v1-*.rbsight")]
    assert_equal 5, files.size
    files.product(%w[text HTML]).each do |file, format|
      result = assert_success(rbsight("diff", file, file, "-f", format, "--fail-above", "0"))
      assert_includes result.out, "No significant change."
    end
  end

  def test_the_filters_are_named
    %w[text html].each do |format|
      assert_includes run_diff(document, slower, "--label", "job=import", "--hide-gems", "-f", format).out,
                      "Filters: --label job=import --hide-gems"
    end
  end

  def test_names_stay_text
    name = "Sign#</script><b>\e[31m\n"
    after = slower.tap { |parts| parts[:functions].find { _1[:name] == "App#log" }[:name] = name }
    assert_includes run_diff(document, after).out, 'Sign#</script><b>\e[31m\n'
    page = run_diff(document, after, "-f", "html").out
    assert_includes page, 'Sign#&lt;/script&gt;&lt;b&gt;\e[31m\n'
    assert_equal 2, page.scan("</script>").size
  end

  def test_a_file_name_need_not_be_utf8
    file = write("old\xFF".b, Native.encode(document))
    %w[text json html].each { assert_includes assert_success(rbsight("diff", file, file, "-f", _1)).out, "old\uFFFD" }
  end

  def test_native_frames_on_one_side_are_refused
    native = document.tap { _1[:processes][0][:details] = { "native" => true } }
    assert_refused run_diff(document, native), /after0 is with native frames/
  end

  def record_both(source, mode)
    %w[1 2].map do |variant|
      assert_success record("VARIANT = #{variant}\n#{source}", "--quiet", "-o", variant, mode: mode)
      variant
    end
  end

  def first_row(*words) = JSON.parse(assert_success(rbsight("diff", *words, "-f", "json")).out).dig("functions", 0)

  def test_cache_misses_by_site
    files = record_both("def show(thing) = thing.to_s\n500.times { show(:a); show(VARIANT == 1 ? :b : 1.5) }", :sites)
    found = first_row(*files)
    assert_equal ["Object#show → to_s", 2, 0], [*found.values_at("name", "line"), found["calls"]["change"]]
    assert_operator found["self"]["change"], :>, 900
  end

  def test_memory
    files = record_both("def keep = Array.new(VARIANT * 5000) { Object.new }\nKEPT = keep", :memory)
    found = first_row(*files, "--measure", "retained_objects")
    assert_equal ["block in Object#keep", 5000, 5000],
                 [found["name"], found["self"]["change"], found["allocations"]["change"]]
  end
end
