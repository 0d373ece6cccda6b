# frozen_string_literal: true

require_relative "../test_helper"

# A signal that comes while a profile is being saved loses nothing, and takes effect afterwards.
class SignalsTest < TestCase
  SIGNALS = %w[INT TERM HUP QUIT USR1 USR2 ALRM PROF].freeze
  # Sends the signal from within a method of rbsight's.
  WITHIN = <<~RUBY
    TracePoint.new(:call) do |point|
      next unless point.method_id == ENV.fetch("WITHIN").to_sym

      point.disable
      Process.kill(ENV.fetch("SIGNAL"), Process.pid)
      sleep 0.01
    end.enable
  RUBY
  # A megabyte of names fills a pipe, so that saving into one lasts until we have read it.
  LARGE = <<~'RUBY'
    random = Random.new(1)
    200.times { send(Object.define_method("m#{random.bytes(2500).unpack1("H*")}") {}) }
    print "done"
  RUBY

  def test_a_process_that_is_saving_at_its_exit_finishes_first
    SIGNALS.each do |signal|
      assert_equal ["done", "", Signal.list.fetch(signal)], signal_while_saving(signal, LARGE), signal
    end
  end

  def test_so_does_one_that_is_saving_before_exit_bang
    program = "#{LARGE}trap(:TERM, 'SYSTEM_DEFAULT')\nexit!(0)"

    assert_equal Signal.list.fetch("TERM"), signal_while_saving("TERM", program).last
  end

  def test_the_profile_is_saved_before_the_programs_finalizers_run
    result = ruby(<<~RUBY, "-rrbsight/auto", env: { "RBSIGHT_MODE" => "trace" })
      KEPT = Object.new
      ObjectSpace.define_finalizer(KEPT, proc { Process.kill(:KILL, Process.pid) })
    RUBY

    assert_equal [Signal.list.fetch("KILL"), {}], [result.signal, saved.losses]
  end

  def test_the_command_finishes_collecting_and_saving
    SIGNALS.zip(%w[collect describe keep to_document].cycle) do |signal, method|
      FileUtils.rm_f(path("profile.rbsight"))
      result = record_with(signal, method)

      assert_equal [128 + Signal.list.fetch(signal), :sample], [result.status, saved.mode], signal
    end
  end

  def test_the_profile_is_on_disk_before_debug_information_is_read
    assert_equal [Signal.list.fetch("KILL"), :sample], [record_with("KILL", "resolve").signal, saved.mode]
  end

  def test_a_profile_that_stop_cannot_return_is_saved_aside
    result = ruby("require 'rbsight'\n#{WITHIN}Rbsight.start\nRbsight.stop\nputs :survived",
                  env: { "SIGNAL" => "TERM", "WITHIN" => "from_document" })

    assert_equal ["", Signal.list.fetch("TERM")], [result.out, result.signal]
    assert_equal :sample, saved(result.err[/its profile is in (.*)/, 1]).mode
  end

  def test_save_finishes_first
    result = ruby("require 'rbsight'\n#{WITHIN}Rbsight.profile {}.save('profile.rbsight')",
                  env: { "SIGNAL" => "TERM", "WITHIN" => "to_document" })

    assert_equal [Signal.list.fetch("TERM"), :sample], [result.signal, saved.mode]
  end

  def test_a_trap_runs_once_the_recording_has_stopped
    result = ruby("require 'rbsight'\n#{WITHIN}trap(:USR1) { puts :trapped }\np Rbsight.profile {}.mode",
                  env: { "SIGNAL" => "USR1", "WITHIN" => "from_document" })

    assert_equal ["trapped\n:sample\n", "", ["program.rb"]], [result.out, result.err, workspace.files]
  end

  private

  def record_with(signal, method)
    workspace.run(*Workspace::BARE_RUBY, "-r", write("within.rb", WITHIN), Workspace::RBSIGHT.last, "record", "-q",
                  *Workspace::BARE_RUBY, "-e1", env: { "SIGNAL" => signal, "WITHIN" => method })
  end

  # The output, the errors and the ending signal of a program whose whole profile has arrived.
  def signal_while_saving(signal, source)
    File.mkfifo(pipe = path("#{signal}.pipe"))
    env = { "RBSIGHT_OUTPUT" => pipe, "RBSIGHT_MODE" => "trace" }
    pid = spawn(Workspace::CLEAN_ENV.merge(env), *Workspace::BARE_RUBY, "-I", Workspace::LIB, "-rrbsight/auto",
                write("program.rb", source), out: path("out"), err: path("err"))
    bytes = File.open(pipe, "rb") { |io| io.read(1).tap { Process.kill(signal, pid) } + io.read }
    status = Process.wait2(pid).last

    assert_equal "trace", Native.decode(bytes).dig("meta", "mode")
    [File.read(path("out")), File.read(path("err")), status.termsig]
  end
end
