# frozen_string_literal: true

require_relative "../test_helper"

# Files saved by each released format version. They are never to be recorded again: their bytes are the promise.
class ReleasedFilesTest < TestCase
  FOLDER = File.expand_path("../fixtures", __dir__)

  def fixture(name) = Rbsight::Profile.load(File.join(FOLDER, "#{name}.rbsight"))
  def report(name, **options) = JSON.parse(text(fixture(name), :json, **options))

  def test_the_current_version_has_a_file_for_each_mode
    assert_equal %w[memory native sample sites trace].map { "v#{Native::FORMAT_VERSION}-#{_1}.rbsight" },
                 Dir.glob("v#{Native::FORMAT_VERSION}-*", base: FOLDER)
  end

  def test_version_1_trace
    assert_calls({ "Cat#speak" => 20_000, "Object#dress" => 20 }, fixture("v1-trace"))
    assert_calls({ "Cat#speak" => 20_000, "Object#dress" => 0 }, fixture("v1-trace"), label: { job: "sing" })
    assert_equal(76_225_227, report("v1-trace").fetch("threads").sum { _1["total_ns"] })
  end

  def test_version_1_samples
    whole = report("v1-sample", timeline: true)

    assert_equal [88, 96_414_250], [whole["samples"], whole["functions"].sum { _1["self_ns"] }]
    assert_equal [31, 63], [whole.dig("gc", "count"), whole.dig("timeline", "spans").size]
    assert_includes text(fixture("v1-sample"), :annotate), "Thread.new { sleep 0.01 }.join"
  end

  def test_version_1_native
    folded = report("v1-native")
    mix = folded["functions"].find { _1["name"] == "Object#mix" }

    assert_equal [79, 60_522_447, 10_096_120], [folded["samples"], folded.dig("tiers", "jit_ns"), mix["jit_ns"]]
    assert_includes report("v1-native", vm_frames: true)["functions"].map { _1["name"] }, "vm_exec_core"
    assert_equal 15, fixture("v1-native").tables.machine_code.size
  end

  def test_version_1_memory
    totals = report("v1-memory").values_at("total_allocations", "total_retained_objects", "total_retained_bytes")

    assert_equal [119, 61, 6104], totals
    assert_equal([["Order", 1600]],
                 report("v1-memory", label: { job: "take" })["classes"].map { _1.values_at("name", "total_bytes") })
  end

  def test_version_1_sites
    speak = fixture("v1-sites").sites.find { _1.name == :speak }

    assert_equal [5, 40_000, 40_000, :polymorphic], speak.to_h.values_at(:line, :calls, :misses, :state)
    assert_equal %w[Cat#speak Dog#speak], speak.receivers.map(&:target)
    assert_equal([[6, "extend", "Badge", 20]],
                 report("v1-sites").fetch("invalidations").map { _1.values_at("line", "cause", "name", "count") })
  end
end
