# frozen_string_literal: true

require "zlib"
require_relative "../test_helper"
require_relative "../support/documents"
require_relative "../../lib/rbsight/profile"
require_relative "../../lib/rbsight/report/formats"

class MetricsTest < TestCase
  include Documents

  NEED_MORE = %i[annotate sites asm jit].freeze

  def test_the_metrics_of_version_1_files_are_derived
    time = %w[time nanoseconds amount]
    { sample: [time, %w[samples count count]], sites: [%w[invalidations count amount]],
      memory: [%w[bytes bytes amount], %w[allocations count amount], %w[retained_bytes bytes amount],
               %w[retained_objects count amount]] }.each do |mode, types|
      assert_equal types, types_of(Rbsight::Profile.load(File.expand_path("../fixtures/v1-#{mode}.rbsight", __dir__)))
    end
    assert_equal [time, %w[calls count count], %w[overhead nanoseconds part]], types_of(shop)
  end

  def test_an_unknown_mode_measure_and_metric_are_shown_in_their_unit
    profile = energy("bytes")

    assert_match(/\Arbsight psychic, heat: shop.rb\n12.0 kB heat in total/, text(profile, :flat))
    assert_match(/12,000 joules heat in total/, text(energy("joules"), :flat))
    assert_equal(12_000, json(profile).functions.sum { _1["self_warmth"] })
    assert_includes Zlib.gunzip(text(profile, :pprof)), "warmth"
    (Rbsight.const_get(:Report)::FORMATS.keys - NEED_MORE - [:events]).each { refute_empty text(profile, _1) }
  end

  def test_the_list_is_saved
    energy("joules").save(path("profile.rbsight"))

    assert_equal [%w[warmth joules amount]], types_of(saved)
  end

  def test_a_merge_keeps_a_metric_that_only_some_parts_have
    raw = profile_with(document.merge(measurements: document[:measurements].except("overhead")))

    [[raw, shop], [shop, raw]].each do |parts|
      merged = Rbsight::Profile.merge(parts)

      assert_equal by_path(shop, "overhead"), by_path(merged, "overhead")
      assert_equal types_of(shop), types_of(merged)
    end
  end

  def test_a_merge_refuses_two_units_for_one_metric
    error = assert_raises(Rbsight::Error) { Rbsight::Profile.merge(energy("bytes"), energy("joules")) }

    assert_equal "cannot merge profiles of different units of warmth: bytes and joules", error.message
  end

  def test_an_optional_reference_outlives_its_row
    model = Rbsight.const_get(:Model)
    fields = { stack: model::Reference.new("stack", false), holder: model::Reference.new("stack", true) }
    rows = model::RowTable.new(:waits, fields)
    columns = model::ColumnTable.new(:waits, fields)
    as_rows = rows.read([{ "stack" => 0, "holder" => 1 }, { "stack" => 1 }, { "stack" => 2, "holder" => 0 }])
    as_columns = columns.read({ "stack" => column([0, 1, 2]), "holder" => column([1, -1, 0]) })
    new_ids = column([5, -1, 6])
    offsets = [{ "stack" => 0 }, { "stack" => 10 }]

    assert_equal [[5, nil], [6, 5], [15, nil], [16, 15]],
                 rows.join([rows.remap(as_rows, "stack", new_ids)] * 2, offsets).map(&:to_a)
    assert_equal [[5, -1], [6, 5], [15, -1], [16, 15]],
                 columns.join([columns.remap(as_columns, "stack", new_ids)] * 2, offsets).values.map(&:to_a).transpose
  end

  private

  def types_of(profile) = profile.tables.metric_types.map(&:to_a)

  def energy(unit)
    measurements = document[:measurements].slice("stack", "context").merge("warmth" => column([1000] * SHOP.size))
    profile_with(document.merge(meta: { "mode" => "psychic", "measure" => "heat", "command" => "shop.rb" },
                                measurements:, metric_types: [{ name: "warmth", unit:, kind: "amount" }]))
  end
end
