# frozen_string_literal: true

require_relative "../test_helper"

# `rbsight compare` with real commands. They count allocations, which are the same in every run.
class CompareTest < TestCase
  COUNTED = %w[--mode trace --measure allocations].freeze
  ONCE = [*COUNTED, "--max-time", "1ms"].freeze
  RUBY = "#{RbConfig.ruby} --disable-gems".freeze

  def setup
    skip "the commands are for a POSIX shell" if Gem.win_platform?
    write("make.rb",
          "def make(count) = count.times { Object.new }\nmake(Integer(ENV.fetch('COUNT') { ARGV[0] }))\nputs 1")
  end

  def compare(*words, **options) = JSON.parse(assert_success(rbsight("compare", "-f", "JSON", *words, **options)).out)
  def growth(result) = result.dig("totals", "allocations", "change")

  def test_lines_for_the_shell
    result = compare("#{RUBY} 'make.rb' \"1000\"", "cd . && COUNT=1500 #{RUBY} make.rb | cat", *COUNTED)
    assert_equal ["worse", 4], [result["verdict"], result["before"].size]
    assert_equal 500, result["functions"].find { _1["name"] == "Object#make" }.dig("total", "change")
    assert_equal ["make.rb"], workspace.files
  end

  def test_a_script_needs_no_ruby_and_rubyopt_may_be_set
    assert_equal 500, growth(compare(*ONCE, "make.rb 1000", "A='b c' RUBYOPT='-W0 -W1' #{RbConfig.ruby} make.rb 1500"))
  end

  def test_a_result_holds_no_arguments_unless_they_are_asked_for
    lines = ["KEY='a secret' #{RbConfig.ruby} make.rb 1", "make.rb 2 --password=secret"]
    assert_equal ["#{RbConfig.ruby} make.rb", "make.rb"], compare(*ONCE, *lines).values_at("before", "after").flatten
    assert_equal lines, compare(*ONCE, "--arguments", *lines).values_at("before", "after").flatten
  end

  def test_the_gate_and_the_page
    result = rbsight("compare", *ONCE, "--fail-above", "5%", "-o", "out.html", "#{RUBY} make.rb 100",
                     "#{RUBY} make.rb 900")
    assert_equal 1, result.status
    assert_match(/<h1 class="worse">Up by/, File.read(path("out.html"), encoding: "UTF-8"))
  end

  def test_time_is_how_long_the_run_took_whatever_its_threads
    threads = [1, 8].map { "#{RUBY} -e 'Array.new(#{_1}) { Thread.new { sleep 0.3 } }.each(&:join)'" }
    assert_operator compare("--max-time", "1ms", *threads).dig("totals", "time", "after"), :<, 2_400_000_000
  end

  def test_a_command_that_fails_ends_it_with_its_output
    result = rbsight("compare", "#{RUBY} make.rb 1", "echo out; echo oops >&2; exit 3")
    assert_equal ["out\noops\nrbsight: 'echo out; echo oops >&2; exit 3' failed: exit 3\n", 1],
                 [result.err, result.status]
    assert_refused rbsight("compare", "true", "true"), /'true' ran no Ruby/
    assert_refused rbsight("compare", "no-such-program", "true"), /cannot run 'no-such-program': no such file/
  end

  def test_mistakes_are_refused_before_anything_runs
    FileUtils.cp(File.join(Workspace::ROOT, "test/fixtures/v1-trace.rbsight"), path("saved"))
    { %w[ruby a.rb ruby b.rb] => /two commands, each in quotes/, %w[saved saved] => /rbsight diff saved saved/,
      %w[--git main] => /needs a command/, %w[a b --max-time soon] => /needs a unit/,
      %w[a b --mode fast] => /unknown mode/ }.each do |words, message|
      assert_refused rbsight("compare", *words), message, status: 2
    end
    assert_refused rbsight("compare", "a", "b", "-o", "saved"), /would overwrite the profile/
  end

  def test_ctrl_c_reports_what_there_is_and_ends_the_command
    line = "echo >> runs; [ $(wc -l < runs) -lt 6 ] || { kill -INT $PPID; sleep 200; }; #{RUBY} make.rb"
    result = rbsight("compare", *COUNTED, "#{line} 1000", "#{line} 2000")
    assert_equal 130, result.status
    assert_match(/^Up by \d+/, result.out)
  end

  def git(*words)
    assert_success(workspace.run("git", "-C", path("my repo"), "-c", "user.name=A", "-c", "user.email=a@example.com",
                                 *words)).out
  end

  def library(count)
    write("my repo/lib/shop.rb", "#{count}.times { Object.new }\ndef sell = #{count}.times { Object.new }")
  end

  def repository
    library(100)
    write("my repo/.gitignore", "*.local\n")
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "First")
    library(300)
    write("my repo/settings.local", "")
    write("my repo/bench/data.txt", "")
    write("my repo/bench/run.rb",
          "File.read('data.txt') + File.read('../settings.local')\nrequire_relative '../lib/shop'\nsell")
  end

  def against_head(*command, **options)
    compare(*ONCE, "--git", "HEAD", *command, chdir: path("my repo/bench"), **options)
  end

  def test_a_revision_against_a_dirty_tree_from_a_subfolder
    repository
    git("add", "bench/run.rb")
    state = -> { [git("status", "--porcelain", "--ignored"), git("worktree", "list"), git("diff"), workspace.files] }
    before = state.call
    result = against_head(*RUBY.split, "run.rb")
    assert_equal before, state.call
    assert_equal [["HEAD"], ["the working tree"], 400], [result["before"], result["after"], growth(result)]
    library = result["functions"].select { _1["file"]&.end_with?("shop.rb") }
    assert_equal [[path("my repo/lib/shop.rb"), 200]], library.map { [_1["file"], _1.dig("total", "change")] }.uniq
  end

  def test_new_code_reaches_the_revision_only_if_it_fails_without
    repository
    write("my repo/lib/plugin.rb", "1000.times { Object.new }")
    assert_operator growth(against_head("--", "#{RUBY} -e 'Dir[\"../lib/*.rb\"].each { load _1 }'")), :>, 1200
    assert_equal 400, growth(against_head("--", "#{RUBY} -r../lib/plugin run.rb"))
  end

  def test_paths_into_the_working_tree_lead_into_the_checkout
    repository
    assert_equal 200,
                 growth(against_head("--", *RUBY.split, "-e", "require 'shop'",
                                     env: { "RUBYLIB" => path("my repo/lib") }))
    write("my repo/fixed.rb", "load #{path("my repo/lib/shop.rb").dump}\nsell")
    assert_refused rbsight("compare", *ONCE, "--git", "HEAD", "fixed.rb", chdir: path("my repo")),
                   /from the working tree/
  end

  def test_a_bad_revision_and_no_repository
    env = { "GIT_CEILING_DIRECTORIES" => File.dirname(workspace.dir) }
    assert_refused rbsight("compare", "--git", "main", "make.rb", env:), /needs a Git repository/
    repository
    assert_refused rbsight("compare", "--git", "nope", "run.rb", chdir: path("my repo")), /knows no revision nope/
    assert_refused rbsight("compare", "--git", "HEAD", "false", chdir: path("my repo")), /command in HEAD failed/
    assert_equal [["make.rb", "my repo"], 1], [workspace.files, git("worktree", "list").lines.size]
  end
end
