# frozen_string_literal: true

require_relative "../test_helper"

# Commands of several processes, and `require "rbsight/auto"`.
class ProcessesTest < TestCase
  WORK = "def work = nil\n"
  AUTO = { "RBSIGHT_MODE" => "trace" }.freeze

  def test_forked_children_count_only_their_own_calls
    result = record("#{WORK}work; puts Process.wait(fork { 2.times { work } }); work", mode: :trace)

    assert_work 4
    assert_work 2, process: :main
    assert_work 2, process: Integer(result.out)
  end

  def test_spawned_rubies_are_recorded
    profile_of("#{WORK}work; system(RbConfig.ruby, '-e', '#{WORK}work; work')", mode: :trace)

    assert_work 3
    assert_work 1, process: :main
  end

  def test_both_sides_of_an_exec_are_the_main_process
    profile_of("#{WORK}work; exec(RbConfig.ruby, '-e', '#{WORK}work; work')", mode: :trace)

    assert_work 3, process: :main
  end

  def test_the_first_ruby_of_a_shell_is_the_main_process
    write("a.rb", "#{WORK}ARGV.each { work }")
    assert_success rbsight("record", "--mode", "trace", "sh", "-c", '"$0" a.rb 1; "$0" a.rb 1 2; true', RbConfig.ruby)

    assert_work 3
    assert_work 1, process: :main
  end

  def test_bundle_exec_without_rbsight_in_the_gemfile
    write("Gemfile", "")
    write("a.rb", "#{WORK}work")
    bundle = [*Workspace::RUBY, "-e", "load Gem.bin_path('bundler', 'bundle')", "exec", *Workspace::RUBY, "a.rb"]
    assert_success rbsight("record", "--mode", "trace", *bundle, env: { "BUNDLE_GEMFILE" => path("Gemfile") })

    assert_work 1, process: :main
  end

  { fork: "exit if fork", daemon: "Process.daemon(true, true)" }.each do |way, leaving|
    define_method(:"test_a_#{way}_that_outlives_the_command_saves_its_own_file") do
      result = record(<<~RUBY, mode: :trace)
        #{WORK}work
        #{leaving}
        sleep 0.01 until File.exist?("profile.rbsight")
        2.times { work }
        print Process.pid
      RUBY

      assert_work 1
      assert_work 2, "profile.#{result.out}.rbsight"
    end
  end

  def test_a_child_that_cannot_load_the_extension_runs_with_one_warning
    write("other_ruby.rb", "Object.send(:remove_const, :RUBY_VERSION); RUBY_VERSION = '9.9.0'")
    result = record("exit system(RbConfig.ruby, '-r./other_ruby', '-e', 'puts 1')", "-q", mode: :trace)

    assert_equal "1\n", assert_success(result).out
    assert_match(/\Arbsight: process \d+ is not profiled: .*not built for Ruby 9.9.0\n\z/, result.err)
  end

  def test_auto_takes_its_options_from_the_environment
    env = { **AUTO, "RBSIGHT_OUTPUT" => "out.rbsight", "RBSIGHT_MEASURE" => "cpu", "RBSIGHT_C_CALLS" => "0" }
    result = assert_success(ruby("require 'rbsight/auto'\n#{WORK}Dir.chdir('/'); work", env: env))

    assert_empty result.out
    assert_equal :cpu, saved("out.rbsight").measure
    assert_equal({ "(main)" => 0, "(main) > Object#work" => 1 }, by_path(saved("out.rbsight")))
  end

  def test_auto_sees_minitest_whichever_is_required_first
    %w[minitest/autorun rbsight/auto].permutation do |features|
      assert_success ruby(<<~RUBY, env: AUTO)
        gem "minitest", "~> 5.0"
        #{features}.each { require _1 }
        #{WORK}
        class WorkTest < Minitest::Test; def test_work = work; end
      RUBY
      assert_work 1
      File.delete(path("profile.rbsight"))
    end
  end

  def test_auto_gives_a_forked_child_its_own_file
    result = ruby("require 'rbsight/auto'\n#{WORK}work; print Process.wait(fork { work; work })", env: AUTO)

    assert_work 1
    assert_work 2, "profile.#{result.out}.rbsight"
  end

  def test_auto_with_bad_settings_warns_and_lets_the_program_run
    { "RBSIGHT_MEASURE" => /unknown measure/, "RBSIGHT_OUTPUT" => /does not exist/ }.each do |variable, message|
      result = assert_success(ruby("require 'rbsight/auto'; print 1", env: { **AUTO, variable => "no/such" }))

      assert_equal ["1", 1], [result.out, result.err.lines.size]
      assert_match message, result.err
    end
  end

  private

  def assert_work(calls, file = "profile.rbsight", **filters)
    assert_calls({ "Object#work" => calls }, saved(file), **filters)
  end
end
