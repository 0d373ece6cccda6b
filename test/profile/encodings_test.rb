# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/samples"

class ReportEncodingsTest < TestCase
  include Samples

  ROWS = [["größe", "running", 5, "Object#größe@größe.rb:1 > Object#名前@größe.rb:2", { "tür" => "süd" }]].freeze
  TEXT = %w[flat graph tree annotate].freeze
  FIXED = %w[json html graph-html tree-html pprof speedscope firefox callgrind folded dot].freeze

  [%w[ISO-8859-1 UTF-8], %w[UTF-8 ISO-8859-1], %w[US-ASCII UTF-8], %w[Shift_JIS EUC-JP]].each do |external, internal|
    define_method(:"test_reports_under_#{external}_and_#{internal}") do
      profile = samples(ROWS)
      assert_success ruby(<<~RUBY, "-rrbsight", "-E#{external}:#{internal}")
        profile = Rbsight::Profile.load("samples.rbsight")
        #{TEXT + FIXED}.each { |format| File.open(format, "w") { profile.report(format, _1) } }
      RUBY

      FIXED.each { assert_equal profile.report(_1, StringIO.new("".b)).string, File.binread(path(_1)), _1 }
      TEXT.each do |format|
        read = File.binread(path(format)).force_encoding(external.sub("US-ASCII", "UTF-8")).encode("UTF-8")

        assert_includes read, external == "ISO-8859-1" ? 'Object#\u540D\u524D' : "Object#名前"
      end
    end
  end

  def test_filters_under_lang_c
    samples(ROWS)
    result = rbsight("report", "samples.rbsight", "--label", "tür=süd", "--thread", "größe", "--focus", "größe",
                     "--by", "tür", env: { "LC_ALL" => "C" })

    assert_includes assert_success(result).out.b, "süd".b
  end

  def test_words_in_any_letter_case
    samples(ROWS)
    result = rbsight("report", "samples.rbsight", "-f", "JSON", "--sort", "Total", "--state", "RUNNING", "--by", "Gem")

    assert_equal "(app)", JsonReport.new(assert_success(result).out)["by"].first["value"]
  end

  def test_a_report_never_replaces_a_profile
    samples(ROWS)
    before = File.binread(write("before.rbsight", File.binread(path("samples.rbsight"))))

    assert_refused rbsight("report", "samples.rbsight", "-o", "before.rbsight"), /would overwrite the profile before/
    assert_equal before, File.binread(path("before.rbsight"))
  end
end
