# frozen_string_literal: true

require_relative "../test_helper"

# `rbsight record` and one process.
class RecordTest < TestCase
  WORK = "def work = nil\nwork\n"

  def test_streams_and_arguments_are_the_commands_own
    write("echo.rb", "#{WORK}print $stdin.read, ARGV.inspect; warn 'careful'")
    result = rbsight("record", "--mode", "trace", "-q", "echo.rb", "-o", "a b", "--help", stdin: "input")

    assert_equal ['input["-o", "a b", "--help"]', "careful\n", 0], [result.out, result.err, result.status]
    assert_worked
  end

  def test_the_summary_is_one_screen_on_stderr
    result = record("#{WORK}50.times { Object.define_method(\"m\#{_1}\") {}; send(\"m\#{_1}\") }", mode: :trace)

    assert_empty result.out
    assert_operator result.err.lines.size, :<=, 24
    assert_match(/trace, wall time.*more methods.*Next: rbsight report profile.rbsight -f tree\n\z/m, result.err)
  end

  { "exit 3" => 3, "exit!(4)" => 4, "abort" => 1, "raise 'no'" => 1, "at_exit { exit 5 }" => 5,
    "exec 'sh', '-c', 'exit 6'" => 6 }.each do |ending, status|
    define_method(:"test_status_and_profile_after #{ending}") do
      assert_equal status, record(WORK + ending, mode: :trace).status
      assert_worked
    end
  end

  %w[TERM INT HUP].each do |signal|
    tag :job_control
    define_method(:"test_#{signal}_is_forwarded_and_ends_both") do
      result = record("#{WORK}trap(:#{signal}, 'DEFAULT'); Process.kill(:#{signal}, Process.ppid); sleep", mode: :trace)

      assert_equal Signal.list[signal], result.signal
      assert_worked
    end
  end

  tag :job_control
  def test_a_trapped_signal_is_the_programs_business
    assert_equal 9, record("trap(:TERM) { exit 9 }; Process.kill(:TERM, Process.ppid); sleep", mode: :trace).status
  end

  tag :job_control
  def test_a_killed_command_is_reported
    result = record("Process.kill(:KILL, Process.pid); sleep", mode: :trace)

    assert_equal Signal.list["KILL"], result.signal
    assert_match(/no Ruby process saved a profile|killed or crashed/, result.err)
  end

  def test_a_failed_exec_goes_on_recording
    profile_of("#{WORK}begin; exec '/no/such/program'; rescue SystemCallError; work; end", mode: :trace)

    assert_worked 2
  end

  def test_commands_that_are_not_ruby
    write("data", "")

    assert_refused rbsight("record", "--mode", "trace", "./absent"), /cannot run .*no such file/, status: 127
    assert_refused rbsight("record", "--mode", "trace", "./data"), /permission denied.*put `ruby` before/, status: 126
    assert_refused rbsight("record", "--mode", "trace", "true"), /no Ruby process saved a profile/, status: 0
    assert_equal ["data"], workspace.files
  end

  def test_a_bad_output_path_is_refused_before_the_run
    { "missing/a.rbsight" => /folder missing does not exist/, "." => /is a folder/, "a" * 300 => /too long/,
      "" => /cannot write/, "-" => /needs a file/ }.each do |output, message|
      assert_refused record("puts 'ran'", "-o", output, mode: :trace), message
    end
  end

  def test_the_program_may_delete_its_working_folder
    Dir.mkdir(path("gone"))

    assert_success record("Dir.rmdir(Dir.pwd)\n#{WORK}", mode: :trace, chdir: path("gone"))
    assert_worked 1, "gone/profile.rbsight"
  end

  def test_paths_with_spaces
    FileUtils.mkdir_p([path("my gems"), path("my tmp")])
    FileUtils.cp_r(%w[lib exe].map { File.join(Workspace::ROOT, _1) }, path("my gems"))
    write("my script.rb", WORK)
    result = workspace.ruby("my gems/exe/rbsight", "record", "--mode", "trace", "-o", "my run.rbsight", "my script.rb",
                            env: { "TMPDIR" => path("my tmp") })

    assert_includes assert_success(result).err, 'rbsight report my\ run.rbsight'
    assert_worked 1, "my run.rbsight"
    assert_empty Dir.children(path("my tmp"))
  end

  def test_no_gem_or_library_is_loaded_into_the_program
    source = "puts Gem.loaded_specs.keys.sort, $LOADED_FEATURES.grep_v(%r{/rbsight[/.]}).sort"

    assert_equal ruby(source).out, record(source, mode: :trace).out
  end

  def test_rbsight_is_absent_from_the_profile
    profile = profile_of(WORK, mode: :trace)

    assert_empty by_path(profile).keys.grep(/Rbsight|require|at_exit/)
    assert_empty(json(profile).functions.select { _1["file"]&.start_with?(Workspace::LIB) })
  end

  def test_the_users_rubyopt_is_kept
    result = record("p $VERBOSE", "-q", mode: :trace, env: { "RUBYOPT" => "-w" })

    assert_equal ["true\n", ""], [result.out, result.err]
  end

  def test_the_program_may_pause_but_not_stop
    result = record(<<~RUBY, mode: :trace)
      #{WORK}
      Rbsight.pause; work; Rbsight.resume
      begin; Rbsight.stop; rescue Rbsight::Error => e; puts e.message; end
    RUBY

    assert_includes result.out, "ends with the process"
    assert_worked
  end

  private

  def assert_worked(times = 1, file = "profile.rbsight") = assert_calls({ "Object#work" => times }, saved(file))
end
