# frozen_string_literal: true

require_relative "../support/agent_case"

class LiveInvisibilityTest < AgentCase
  parallelize_me!

  WAITS = File.expand_path("../programs/live/waits.rb", __dir__)
  OFTEN = { "RBSIGHT_PERIOD" => "100ms" }.freeze

  def test_the_program_sees_no_thread_child_descriptor_or_gem
    source = <<~RUBY
      look = lambda do
        [Thread.list.size, Process.waitall, Dir.children("/proc/self/fd").size, `ls /proc/self/fd`,
         Gem.loaded_specs.keys, $LOADED_FEATURES.reject { _1.start_with?(#{Workspace::LIB.dump}) }]
      end
      before = look.call
      require "rbsight/agent"
      require "rbsight/continuous"
      sleep 0.01 while Dir.empty?("profiles")
      p look.call == before
      Queue.new.pop
    RUBY
    result = ruby(source, env: live_env.merge(OFTEN))

    assert_equal "true\n", result.out
    assert_match(/No live threads left/, result.err)
  end

  def test_no_wait_is_cut_short
    [{}, *([{ "RUBY_MN_THREADS" => "1" }] if RUBY_VERSION >= "3.3")].each do |env|
      program = background(*Workspace::BARE_RUBY, "-I", Workspace::LIB, "-rrbsight/continuous", WAITS,
                           env: OFTEN.merge(env))
      program.gets.split.each_with_index { |pid, i| eventually("periods of wait #{i}") { periods(pid).size >= 2 } }

      assert_equal ["", 0], program.finish
    end
  end

  def test_what_is_raised_at_the_borrowed_thread_reaches_the_program
    source = <<~RUBY
      require "rbsight/continuous"
      begin
        Rbsight.const_get(:Recording)::Periods.singleton_class.prepend(Module.new do
          def call(_) = super.tap { Thread.current.raise("timed out") unless $raised; $raised = true }
        end)
        sleep
      rescue RuntimeError => e
        p e.message, Rbsight.recording?
      end
    RUBY

    assert_equal %("timed out"\ntrue\n), assert_success(ruby(source, "--disable-gems", env: OFTEN)).out
  end

  def test_the_error_being_handled_stays
    source = <<~RUBY
      require "rbsight/continuous"
      begin
        raise "first"
      rescue RuntimeError
        sleep 0.01 while Dir.empty?("profiles")
        p $!.message, $?
      end
    RUBY

    assert_equal %("first"\nnil\n), assert_success(ruby(source, "--disable-gems", env: OFTEN)).out
  end

  def test_waits_are_woken_after_a_change_of_user
    write("closed.rb", <<~RUBY)
      # Closes /proc/self to the process, as a change of user does.
      if Process.euid.zero?
        [Dir.pwd, "profiles"].each { File.chmod(0o777, _1) }
        Rbsight.constants.each { Rbsight.const_get(_1) }
        Process::Sys.setuid(65_534)
      else
        $VERBOSE = nil
        syscall(RUBY_PLATFORM.start_with?("x86_64") ? 157 : 167, 4, 0) # prctl(PR_SET_DUMPABLE, 0)
      end
    RUBY
    source = File.read(WAITS).sub("$stdout.sync", %(load "./closed.rb"\nWAITS = WAITS.except(:stdin)\n\\0))
    program = background(*Workspace::BARE_RUBY, "-W0", "-I", Workspace::LIB, "-rrbsight/continuous",
                         write("waits.rb", source), env: OFTEN)
    program.gets.split.each_with_index { |pid, i| eventually("periods of wait #{i}") { periods(pid).size >= 2 } }

    assert_equal ["", 0], program.finish
  end
end
