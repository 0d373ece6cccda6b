# frozen_string_literal: true

require_relative "../test_helper"

# Each mishap must end with a clear message, an existing file whole, and no temporary file.
class MishapsTest < TestCase
  FIXTURE = File.expand_path("../fixtures/v1-sample.rbsight", __dir__)
  # Past this size a write fails, as on a full disk.
  FULL = 'trap("XFSZ", "IGNORE"); Process.setrlimit(:FSIZE, 100, Process::RLIM_INFINITY)'
  WRITERS = { "report" => [FIXTURE, "-f", "json"], "merge" => [FIXTURE, FIXTURE] }.freeze

  def setup
    FileUtils.mkdir_p(path("temporary"))
    write("out/kept", "old")
  end

  def test_a_full_disk_under_a_report_or_a_merge
    WRITERS.each do |command, arguments|
      assert_refused after(FULL, command, *arguments, "-o", "out/kept"), %r{too large: out/kept}
      assert_untouched
    end
  end

  def test_a_full_disk_under_ruby_profs_command
    result = after(FULL, "ruby-prof", "-f", "out/kept", write("job.rb", "1.succ"))

    assert_refused result, /cannot write the report: File too large/
    assert_untouched
  end

  def test_a_full_disk_under_the_program
    result = after("", "record", "-o", "out/kept", "--", *Workspace::BARE_RUBY, "-e", "puts 1; $stdout.flush; #{FULL}")

    assert_equal ["1\n", 0], [result.out, result.status]
    assert_match(/\Arbsight: cannot save .*: File too large\nrbsight: no Ruby process saved a profile\n\z/, result.err)
    assert_untouched
  end

  def test_a_programs_limit_on_file_size_does_not_end_it
    result = ruby("require 'rbsight/auto'; Process.setrlimit(:FSIZE, 100); exit 3",
                  env: { "RBSIGHT_OUTPUT" => "out/kept" })

    assert_equal ["rbsight: cannot save #{path("out/kept")}: File too large\n", 3], [result.err, result.status]
    assert_untouched
  end

  def test_a_full_disk_under_record_keeps_the_recordings_and_says_where
    result = after(FULL, "record", "-o", "out/kept", "--", *Workspace::BARE_RUBY, "-e",
                   "Process.setrlimit(:FSIZE, Process::RLIM_INFINITY)")
    kept = result.err[/cannot save .*File too large\. The recordings are in (.+)$/, 1]

    assert_equal [0, "old", ["kept"]], [result.status, File.read(path("out/kept")), Dir.children(path("out"))]
    assert_equal :sample, Rbsight::Profile.load(Dir["#{kept}/*"].first).mode
  end

  def test_a_program_that_has_leaked_all_its_descriptors_is_saved
    skip "a thread has descriptors of its own only on Linux" unless Native.job_control? && RUBY_PLATFORM["linux"]
    profile = profile_of(<<~RUBY, mode: :trace)
      def leak(files) = loop { files << File.open(__FILE__) }
      Process.setrlimit(:NOFILE, 32)
      leak(FILES = []) rescue Errno::EMFILE
    RUBY

    assert_calls({ "Object#leak" => 1 }, profile)
  end

  def test_a_folder_that_cannot_be_written
    skip "there is no /proc" unless File.directory?("/proc/self")
    WRITERS.merge("record" => %w[-q]).each do |command, arguments|
      result = after("", command, *arguments, "-o", "/proc/self/profile", *(%w[-- echo ran] if command == "record"))

      assert_refused result, %r{cannot write /proc/self/profile: }
      assert_untouched
    end
  end

  def test_ctrl_c_while_recording_saves_what_there_is
    program = "def work = 1\nwork\nProcess.kill(:INT, Process.ppid)\nsleep"
    %w[sample trace sites memory].each do |mode|
      result = after("", "record", "-q", "-m", mode, "-o", "out/#{mode}", write("program.rb", program))

      assert_equal [Signal.list["INT"], mode], [result.signal, saved("out/#{mode}").mode.name]
      assert_empty Dir.children(path("temporary"))
    end
  end

  def test_ctrl_c_while_saving
    interrupt = "TracePoint.new(:c_call) { Process.kill(:INT, $$) if _1.method_id == :replace_file }.enable"
    { "merge" => WRITERS["merge"], "record" => [write("empty.rb", "")] }.each do |command, arguments|
      result = after(interrupt, command, "-o", "out/#{command}", *arguments)

      assert_equal [130, :sample], [result.status, saved("out/#{command}").mode]
      assert_match(/^rbsight: interrupted\n\z/, result.err)
    end
    assert_refused after(interrupt, "report", *WRITERS["report"], "-o", "out/kept"), /interrupted/, status: 130
    assert_equal ["old", %w[kept merge record], []],
                 [File.read(path("out/kept")), Dir.children(path("out")).sort, Dir.children(path("temporary"))]
  end

  # SIGXFSZ comes in the middle of the write, and ends the process.
  def test_a_fatal_signal_while_saving
    limit = "Process.setrlimit(:CORE, 0); Process.setrlimit(:FSIZE, 100)"
    results = WRITERS.map { |command, arguments| after(limit, command, *arguments, "-o", "out/kept") }

    assert_equal [Signal.list["XFSZ"]] * 2, results.map(&:signal)
    assert_untouched
  end

  def test_a_closed_pipe_under_any_format
    close = "$stdout.reopen(IO.pipe.then { |reader, writer| reader.close || writer })"
    [*%w[flat tree json html pprof speedscope folded dot].map { ["report", FIXTURE, "-f", _1] },
     ["diff", FIXTURE, FIXTURE]].each do |arguments|
      result = after(close, *arguments)

      assert_equal ["", 0], [result.err, result.status], arguments.last
    end
    assert_untouched
  end

  private

  # Runs the command in a process that has first run `prelude`.
  def after(prelude, *arguments)
    workspace.run(*Workspace::BARE_RUBY, "-e", "#{prelude}\nload ARGV.shift", Workspace::RBSIGHT.last, *arguments,
                  env: { "TMPDIR" => path("temporary") })
  end

  def assert_untouched
    assert_equal ["old", ["kept"], []],
                 [File.read(path("out/kept")), Dir.children(path("out")), Dir.children(path("temporary"))]
  end
end
