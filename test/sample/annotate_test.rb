# frozen_string_literal: true

require_relative "sample_case"

class AnnotateTest < SampleCase
  WORK = "def work\n  note = \"TEXT\"\n  spin\nend\nwork\n"
  LISTING = ["1  def work", "2    note = \"TEXT\"", "* 3    spin", "4  end"].freeze
  ANNOTATE = %w[-f annotate --focus Object#work].freeze

  def test_the_listing_outlives_its_file
    sampled(WORK)
    before = report(*ANNOTATE)

    assert_match(/^Object#work  program\.rb:1\n *self +self% +total +total% +line\n/, before)
    assert_listing
    write("program.rb", "# edited\n#{WORK.sub("TEXT", "other")}")

    assert_equal before, report(*ANNOTATE)
    File.delete(path("program.rb"))

    assert_equal before, report(*ANNOTATE)
  end

  def test_no_source
    profile = sampled(WORK, "--no-source")

    assert_equal ["* 3", "The profile does not hold this source."], listing
    assert_empty profile.tables.sources
  end

  %i[sample memory sites].each do |mode|
    define_method(:"test_only_the_source_that_reports_show_is_kept_in_#{mode}_mode") do
      write("settings.rb", <<~RUBY)
        KEY = :SECRET_constant
        def never_called = "SECRET_uncalled".dup
        [1].each do
          token = :SECRET_in_block
          spin(0.02) || [+"shown"].dup
        end
      RUBY
      kept = sampled('require_relative "settings"', mode:).__send__(:tables).sources.map(&:text).join

      assert_includes kept, "shown"
      refute_includes kept, "SECRET"
    end
  end

  def test_a_huge_line_is_cut_and_its_method_kept
    sampled(WORK.sub("TEXT", "é" * 70_000))

    assert_equal ["* 3    spin", "4  end"], listing.last(2)
  end

  def test_a_file_name_that_is_not_utf8
    sampled(WORK, name: "caf\xE9.rb".b)

    assert_listing
  end

  def test_lines_far_into_a_file
    sampled("#{"\n" * 1000}#{WORK}")

    assert_equal ["1001  def work", "1002    note = \"TEXT\"", "* 1003    spin", "1004  end"], listing
  end

  def test_crlf = assert_listing_of(WORK.gsub("\n", "\r\n"))
  def test_byte_order_mark = assert_listing_of("\uFEFF#{WORK}")
  def test_no_final_newline = assert_listing_of("at_exit { work }; #{WORK.delete_suffix("\nwork\n")}", from: 1)
  def test_eval = assert_listing_of("eval #{WORK.inspect}")
  def test_eval_with_a_file_name = assert_listing_of("eval #{WORK.inspect}, nil, 'generated.rb', 1")

  { "Shift_JIS" => "日本語の表", "ISO-8859-1" => "déjà" }.each do |encoding, words|
    define_method(:"test_source_in_#{encoding}") do
      sampled("# encoding: #{encoding}\n#{WORK.sub("TEXT", words)}".encode(encoding))

      assert_equal ["2  def work", "3    note = \"#{words}\"", "* 4    spin", "5  end"], listing
    end
  end

  def test_inline_script
    script = WORK.lines(chomp: true).flat_map { ["-e", _1] }
    assert_success rbsight("record", "--quiet", "--", *Workspace::BARE_RUBY, "-r", SPIN, *script)

    assert_listing
  end

  def test_control_characters_do_not_reach_the_terminal
    sampled(WORK.sub("TEXT", "a\e[2J\a\b\u009Bz"))

    refute_match(/[[:cntrl:]&&[^\n]]/, report(*ANNOTATE))
    assert_match(/\A2    note = "a.*z"\z/, listing[1])
  end

  def test_a_trace_is_refused
    sampled("1", mode: :trace)

    assert_refused rbsight("report", "-f", "annotate"), /annotate needs a sampled profile/
  end

  private

  # The lines of Object#work, with a star for the figures. Only `spin` is sure to be sampled, so only it keeps one.
  def listing
    rows = report(*ANNOTATE)[/^Object#work .*\n.*\n((?:.+\n)+)/, 1].lines
    rows = rows.map { _1.strip.sub(/\A(?:(?:[\d.]+ \S*s +[<\d.]+% +))+/, "* ") }
    rows.map { _1.match?(/spin|\A\* \d\z/) ? _1 : _1.delete_prefix("* ") }
  end

  def assert_listing(from: 0) = assert_equal(LISTING.drop(from), listing.drop(from))

  def assert_listing_of(source, **options)
    sampled(source)
    assert_listing(**options)
  end
end
