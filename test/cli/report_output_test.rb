# frozen_string_literal: true

require "pty"
require "shellwords"
require "timeout"
require_relative "../test_helper"
require_relative "../../lib/rbsight/cli"
require_relative "../../lib/rbsight/cli/progress"

# Where `rbsight report` sends what it writes: files, terminals and browsers.
class ReportOutputTest < TestCase
  PROFILE = File.expand_path("../fixtures/v1-sample.rbsight", __dir__)
  Progress = Rbsight.const_get(:CLI)::Progress

  # A terminal that keeps what it is sent.
  class Screen < StringIO
    def tty? = true
    def winsize = [24, 30]
  end

  def browser = write("my browser", "#!/bin/sh\nprintf '%s\\n' \"$@\" > opened\n").tap { File.chmod(0o755, _1) }
  def await = Timeout.timeout(Workspace::TIMEOUT_S) { sleep 0.01 until yield }

  def report(*flags, **env)
    rbsight("report", PROFILE, *flags, env: { TMPDIR: path("."), **env }.transform_keys(&:name))
  end

  def opened
    await { File.size?(path("opened")) }
    File.readlines(path("opened"), chomp: true)
  end

  def on_terminal(*flags)
    PTY.open do |_, terminal|
      err = StringIO.new
      [Rbsight.const_get(:CLI).new(out: terminal, err:).run(["report", PROFILE, *flags]), err.string]
    end
  end

  def test_open_shows_the_viewer_from_a_private_folder
    result = assert_success(report("--open", BROWSER: browser))
    page = opened.last
    assert_equal ["", "Opened #{page}\n"], [result.out, result.err]
    assert_includes File.read(page), 'id="columns"'
    assert_equal 0o700, File.stat(File.dirname(page)).mode & 0o777
  end

  def test_open_hands_any_name_to_the_browser_as_one_word
    browsers = "absent:#{browser.shellescape} -u %s"
    assert_success report("--open", "-f", "tree-html", "-o", "-a b;c.html", BROWSER: browsers)
    assert_equal ["-u", path("-a b;c.html")], opened
    assert_includes File.read(path("-a b;c.html")), "<details"
  end

  def test_a_report_that_cannot_be_opened_is_still_saved
    assert_refused report("--open", "-o", "a.html", BROWSER: "absent"), /saved .*a\.html, but no browser would open it/
    assert_path_exists path("a.html")
  end

  def test_open_needs_a_page_or_a_file
    assert_refused report("--open", "-f", "flat", BROWSER: browser), /to --open a flat report, add -o FILE/, status: 2
    assert_refused report("--open", "-o", "-", BROWSER: browser), /--open needs a file/, status: 2
  end

  def test_packed_formats_are_kept_off_a_terminal
    assert_equal [2, "rbsight: pprof output is not for a terminal: add -o profile.pb.gz\n"], on_terminal("-f", "pprof")
    assert_match(/add -o profile\.html or --open/, on_terminal("-f", "html").last)
  end

  def test_gzip_carries_no_date
    gzipped = Rbsight::Profile.load(PROFILE).report(:pprof, StringIO.new("".b)).string

    assert_equal 0, Zlib::GzipReader.new(StringIO.new(gzipped)).mtime.to_i
  end

  def test_bytes_reach_a_file_and_a_pipe_unchanged_whatever_the_encoding
    env = { RUBYOPT: "-Eiso-8859-1:utf-8", LC_ALL: "C" }
    { "pprof" => "a.pb.gz", "html" => "a.html", "graph-html" => "b.html" }.each do |format, name|
      expected = Rbsight::Profile.load(PROFILE).report(format, StringIO.new("".b)).string
      assert_success report("-f", format, "-o", name, **env)
      assert_equal [expected] * 2, [File.binread(path(name)), assert_success(report("-f", format, **env)).out.b]
    end
  end

  def test_progress_fits_the_terminal_and_is_gone_before_the_report_starts
    screen = Screen.new(+"")
    with_env("TERM" => "xterm", "COLUMNS" => nil) do
      Progress.show(screen, delay: 0) do |progress|
        progress.step("Reading \e[31m#{"long " * 20}")
        await { screen.string.include?("Reading") }
        progress.before(screen).write("report\n")
      end
    end
    assert_match(/\r. \d+\.\d s  Reading \\e\[31m[long ]+…\e\[K\r\e\[Kreport\n\z/, screen.string)
    assert_operator screen.string.split("\r")[-2].delete_suffix("\e[K").size, :<, 30
  end

  def test_quick_reports_and_pipes_get_no_progress
    [[Screen.new, 60], [StringIO.new, 0]].each do |io, delay|
      Progress.show(io, delay:) { _1.step("Reading") && sleep(0.02) }
      assert_empty io.string
    end
  end
end
