# frozen_string_literal: true

require_relative "../test_helper"

# A program that makes recordings of its own runs the same while its whole process is being recorded.
class OwnRecordingsTest < TestCase
  LIBRARY = { "RUBYLIB" => Workspace::LIB }.freeze
  PRELUDE = <<~RUBY
    require "rbsight"
    require "stringio"
    def outside = Object.new
    def inside = Object.new
    def count(profile) = profile.report(:json, StringIO.new).string[/Object#inside".*?"calls": ?(\\d+)/m, 1]
  RUBY
  EVERY_WAY = <<~RUBY
    outside
    puts count(Rbsight.profile(mode: :trace) { inside })
    outside
    Rbsight.start(mode: :trace)
    2.times { inside }
    begin; Rbsight.start; rescue Rbsight::Error => e; puts e.message; end
    puts count(Rbsight.stop)
    outside
    p((Rbsight.profile { raise IOError } rescue $!), catch(:out) { Rbsight.profile(mode: :memory) { throw :out, 7 } })
    outside
    p((Rbsight.start(mode: :trace, measure: :bytes) rescue $!.class))
    outside
  RUBY
  PRINTED = "1\na recording is already running in this process\n2\n#<IOError: IOError>\n7\nRbsight::Error\n"

  %w[sample trace sites memory].each do |mode|
    define_method(:"test_every_way_to_record_in_#{mode}_mode") do
      result = record_program(EVERY_WAY, mode:)

      assert_equal [PRINTED, "", 0], [result.out, result.err, result.status]
      assert_equal [5, %w[profile.rbsight program.rb]], [saved.losses["own_recordings"], workspace.files]
      assert_equal mode == "memory", text(saved, :flat).include?("counts as retained")
    end
  end

  def test_the_outer_recording_has_all_the_rest_and_says_what_it_lacks
    assert_success record_program(EVERY_WAY)

    assert_calls({ "Object#outside" => 5, "Object#inside" => 0 }, saved, process: :main)
    assert_empty by_path(saved).keys.grep(/Rbsight|profiled block/)
    assert_match(/Recordings that the program made itself.*: 5\./, text(saved, :flat))
  end

  def test_a_pause_outlasts_it
    assert_success record_program("Rbsight.pause; Rbsight.profile {}; outside; Rbsight.resume; outside")

    assert_calls({ "Object#outside" => 1 }, saved)
  end

  def test_a_recording_that_is_never_stopped_leaves_what_came_before
    assert_equal 3, record_program("outside; Rbsight.start; outside; exit 3").status
    assert_calls({ "Object#outside" => 1 }, saved)
  end

  def test_ruby_profs_interface
    result = record_program(<<~RUBY)
      require "rbsight/ruby_prof"
      p RubyProf::Profile.profile { inside }.threads.first.methods.map(&:method_name).count(:inside)
      outside
    RUBY

    assert_equal ["1\n", ""], [result.out, result.err]
    assert_calls({ "Object#outside" => 1, "Object#inside" => 0 }, saved)
  end

  def test_a_cache_guard_in_sites_mode
    result = record_program(<<~RUBY, mode: :sample)
      gem "minitest", "~> 5.0"
      require "minitest/autorun"
      require "rbsight/minitest"
      class GuardTest < Minitest::Test
        def test_passes = assert_no_cache_invalidation { inside }
        def test_fails = assert_no_cache_invalidation { inside.extend(Comparable) }
      end
    RUBY

    assert_match(/GuardTest#test_fails.*2 runs, 2 assertions, 1 failures, 0 errors/m, result.out)
  end

  def test_auto_saves_each_later_part_beside_the_first
    assert_equal PRINTED, ruby(PRELUDE + EVERY_WAY, "-rrbsight/auto", env: { "RBSIGHT_MODE" => "trace" }).out
    parts = workspace.files.grep(/\Aprofile\.\d+-\d+\.rbsight\z/).map { saved(_1) }

    assert_calls({ "Object#outside" => 1 }, saved)
    assert_calls({ "Object#outside" => 5 }, Rbsight::Profile.merge(saved, *parts))
  end

  def test_continuous_mode_ends_its_period_early
    need_usual_build
    result = ruby(PRELUDE + EVERY_WAY, "-rrbsight/continuous", env: { "RBSIGHT_PERIOD" => "1h" })

    assert_equal [PRINTED, "", 6], [result.out, result.err, Dir[path("profiles/period-*")].size]
  end

  private

  def record_program(source, mode: :trace) = record(PRELUDE + source, "--quiet", mode:, env: LIBRARY)
end
