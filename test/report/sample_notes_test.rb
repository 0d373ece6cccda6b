# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/samples"

class SampleNotesTest < TestCase
  include Samples

  WORK = ["main", "running", 750, "<main>@app.rb > App#work@app.rb"].freeze
  STARVED = ["main", "cpu_wait", 250, WORK.last].freeze

  def test_a_wait_for_a_cpu_is_a_state_of_its_own
    profile = samples([WORK, STARVED])
    report = JSON.parse(text(profile, :json))

    assert_includes text(profile, :flat), "75.0% running, 25.0% waiting for a CPU."
    assert_includes text(profile, :flat, state: "cpu_wait"), "250 ms in total"
    assert_equal({ "running_ns" => 750 * MS, "cpu_wait_ns" => 250 * MS }, report["states"])
    assert_equal 750 * MS, report["functions"].first["self_running_ns"]
  end

  def test_the_hot_method_has_the_share_that_the_table_gives_it
    %w[profile report/formats report/findings].each { require_relative "../../lib/rbsight/#{_1}" }
    reports = Rbsight.const_get(:Report)
    profile = samples([WORK, STARVED].map { [*_1.first(3), "<main>@app.rb:1 > App#work@app.rb:2"] })

    assert_equal ["100.0%"], reports::Findings.new(reports::View.new(profile.tables)).to_a(%i[hot_method]).map(&:figure)
  end

  def test_annotate_passes_over_a_file_that_has_no_sampled_line
    rows = [["main", "running", 900, "<top (required)>@big.rb:0"], ["main", "running", 100, "App#work@app.rb:2"]]
    listed = text(samples(rows), :annotate)

    assert_includes listed, "App#work"
    refute_includes listed, "big.rb"
  end

  def test_firefox_colours_a_wait_for_a_cpu
    export = JSON.parse(text(samples([WORK, STARVED]), :firefox))
    used = export.dig("shared", "frameTable", "category").map { export.dig("meta", "categories", _1, "name") }

    assert_includes used, "Waiting for a CPU"
  end

  def test_an_interval_that_adapts_is_a_bound
    profile = samples([WORK], details: { interval_ns: 4 * MS, interval_adapts: true, cost_ns: 100 * MS })

    assert_includes text(profile, :flat), "Sampling up to every 4 ms held"
    assert_operator JSON.parse(text(profile, :firefox)).dig("meta", "interval"), :<, 1
  end

  def test_the_waits_of_fibers_are_said_to_overlap
    profile = samples([WORK, ["waiting fibers", "blocked", 3000, "App#fetch@app.rb > IO#read"]])

    assert_includes text(profile, :flat), "3.00 s is the waits of fibers, which overlap"
  end

  def test_the_note_on_dropped_samples_says_where_their_time_is
    losses = { dropped_samples: 3 }

    assert_includes text(samples([WORK], losses:), :flat), "Their time is shared among the others."
    assert_includes text(samples([WORK, ["main", "running", 3, "(dropped samples)"]], losses:), :flat),
                    "Their time is under (dropped samples)."
  end
end
