# frozen_string_literal: true

require "pathname"
require_relative "../test_helper"
require_relative "../support/documents"

# Help, mistakes, and the commands other than `record`.
class CommandsTest < TestCase
  include Documents

  def setup = shop.save(path("profile.rbsight"))

  def test_help
    overview = assert_success(rbsight("--help")).out
    flags = { "record" => "--max-nodes", "report" => "--focus", "merge" => "--output", "doctor" => "--help" }
    flags.each do |name, flag|
      assert_match(/^ +#{name} /, overview)
      assert_match(/\AUsage: rbsight #{name}.*#{flag}/m, assert_success(rbsight(name, "--help")).out)
    end
    assert_equal ["", overview, 2], rbsight.to_a.first(3)
    assert_equal overview, rbsight("help", "help").out
  end

  def test_version = assert_equal("rbsight #{Rbsight::VERSION}\n", rbsight("--version").out)

  { "recrod" => "Did you mean record?", "record --mesure cpu a.rb" => "Did you mean --measure?",
    "record --mode trase a.rb" => "Did you mean trace?", "record --mode trace" => "needs a command",
    "record --mode trace --max-nodes many a.rb" => "whole number", "report -f tre" => "Did you mean tree?",
    "report -f zzz" => "Choose from: flat", "report --focsu=a" => "Did you mean --focus?",
    "report --limit" => "missing argument: --limit", "report --label job" => "KEY=VALUE",
    "a.rb" => "as in: rbsight record a.rb", "profile.rbsight" => "as in: rbsight report profile.rbsight",
    "merge profile.rbsight" => "needs -o", "merge -o all.rbsight" => "no profile" }.each do |words, advice|
    define_method(:"test_mistake #{words}") do
      assert_refused workspace.ruby(Workspace::RBSIGHT.last, *words.split), advice, status: 2
    end
  end

  tag :usual_build
  def test_doctor_says_what_is_off_and_why
    assert_match(/^ok +trace mode$.*^ok +private VM layout: stack frames$/m, assert_success(rbsight("doctor")).out)
    assert_match(/^off +private VM layout: stack frames\n +RBSIGHT_PUBLIC_API is set/,
                 rbsight("doctor", env: { "RBSIGHT_PUBLIC_API" => "1" }).out)
  end

  def test_report_is_flat_by_default_in_any_locale
    expected = with_env("COLUMNS" => nil) { text(shop, :flat, limit: 2) }

    assert_equal expected, rbsight("report", "--limit", "2", env: { "LC_ALL" => "C" }).out
  end

  def test_the_extension_of_the_output_picks_the_format
    assert_empty assert_success(rbsight("report", "-o", "out.json")).out
    assert_equal text(shop, :json), File.read(path("out.json"))
    assert_success rbsight("report", "-f", "tree", "-o", "out.json")
    assert_includes File.binread(path("out.json")), "call path"
  end

  def test_a_report_never_overwrites_its_profile
    assert_refused rbsight("report", "-o", "./profile.rbsight"), /would overwrite/
    assert_equal shop.node_count, saved.node_count
  end

  def test_no_command_overwrites_a_script
    write("job.rb", "puts 1")
    ["record -o job.rb job.rb", "report -o job.rb", "merge -o job.rb profile.rbsight",
     "ruby-prof -f job.rb job.rb"].each { assert_refused rbsight(*_1.split), /job.rb: it is a Ruby file/ }

    assert_equal "puts 1", File.read(path("job.rb"))
  end

  def test_the_api_takes_no_path_for_a_profile_or_an_output
    assert_raises(TypeError) { Rbsight::Profile.merge(path("profile.rbsight")) }
    [path("out.txt"), Pathname(path("out.txt"))].each { |name| assert_raises(TypeError) { shop.report(:flat, name) } }
  end

  def test_merge_is_what_report_does_with_several_files
    profile_with(document([["(main)", 0, 1], ["(main) App#run", 2, 9]])).save(path("other.rbsight"))
    assert_success rbsight("merge", "-o", "all.rbsight", "profile.rbsight", "other.rbsight")

    assert_calls({ "App#run" => 3, "App#log" => 5 }, saved("all.rbsight"))
    assert_equal text(saved("all.rbsight"), :json), rbsight("report", "profile.rbsight", "other.rbsight", "-fjson").out
  end

  def test_a_closed_pipe_is_no_error
    IO.pipe do |reader, writer|
      reader.close
      pid = spawn(*Workspace::RBSIGHT, "report", path("profile.rbsight"), out: writer, err: path("err"))

      assert_equal [0, ""], [Process.wait2(pid).last.exitstatus, File.read(path("err"))]
    end
  end
end
