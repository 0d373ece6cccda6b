# frozen_string_literal: true

require_relative "sample_case"

class InvisibilityTest < SampleCase
  FAST = %w[--interval 100us].freeze
  AWAIT_CHECKPOINT = 'def checkpoint? = Dir.children(ENV["RBSIGHT_SPOOL"]).any?(/\.rbsight\z/)'

  def test_system_calls_in_c_code_are_not_interrupted
    write("waits.c", File.read(File.expand_path("../programs/sample/waits.c", __dir__)))
    assert_success workspace.ruby("-rmkmf", "-e", "create_makefile('waits')")
    assert_success workspace.run("make")
    program = "require './waits'\np [true, false].map { |keep_gvl| spin(0.02); count_interruptions(keep_gvl) }"
    counts = [[], %w[--measure cpu], %w[--no-signals], %w[--native]].to_h do |flags|
      out = output_of(program, *FAST, *flags)
      assert_predicate total(saved, "Kernel#count_interruptions"), :positive? unless flags == %w[--no-signals]
      [flags, out]
    end

    assert_equal counts.transform_values { "[0, 0]\n" }, counts
  end

  def test_a_trap_gets_only_the_programs_own_signals
    program = <<~RUBY
      def work = spin
      %w[URG PROF].each do |signal|
        calls = 0
        p trap(signal) { calls += 1 }
        work
        p calls
        Process.kill(signal, $$)
        sleep 0.01 while calls.zero?
        work
        p calls, trap(signal, "DEFAULT").class
        work
      end
    RUBY

    assert_equal assert_success(ruby(program, "-r", SPIN)).out, output_of(program, *FAST)
    assert_at_least 150, total(saved, "Object#work")
  end

  def test_exec_and_subprocesses_get_no_signals
    out = output_of(<<~RUBY, *FAST)
      def work = spin
      COUNT = "i=0; while [ $i -lt 20000 ]; do i=$((i+1)); done; echo $i"
      work
      system("sh", "-c", COUNT, exception: true)
      begin; exec("./missing"); rescue Errno::ENOENT; end
      def after_failure = spin
      after_failure
      exec("sh", "-c", COUNT)
    RUBY

    assert_equal "20000\n20000\n", out
    assert_equal %w[after_failure work], methods_in(saved)
  end

  def test_no_threads_or_descriptors_appear
    program = "spin\np Thread.list.size, Dir.children('/dev/fd').size, File.open(__FILE__).fileno"

    assert_equal assert_success(ruby(program, "--disable-gems", "-r", SPIN)).out, output_of(program)
  end

  def test_ractors_are_a_stated_loss
    out = output_of(<<~RUBY, *FAST)
      def work = spin
      ractors = Array.new(2) { |n| Ractor.new(n) { |m| Rbsight.label(n: m) { spin; m } } }
      p ractors.map { _1.respond_to?(:value) ? _1.value : _1.take }
      work
    RUBY

    assert_equal "[0, 1]\n", out
    assert_at_least 25, total(saved, "Object#work")
    assert_match(/ractor/i, saved.losses.keys.join)
  end

  def test_mn_threads_are_seen_or_a_stated_loss
    skip "this Ruby has no M:N threads" unless ruby_from?("3.3")
    out = output_of(<<~RUBY, *FAST, env: { "RUBY_MN_THREADS" => "1" })
      def work = 2_000_000.times { }
      p Array.new(2) { |n| Thread.new { work; sleep 0.01; n } }.map(&:value)
    RUBY

    assert_equal "[0, 1]\n", out
    assert total(saved, "Object#work").positive? || saved.losses.any?, "neither samples nor a loss"
  end

  { busy: "spin(0.02)", asleep: "sleep(0.05)" }.each do |state, step|
    define_method(:"test_a_process_killed_while_#{state}_leaves_its_checkpoint") do
      result = run_sampled(<<~RUBY, timeout: 60)
        #{AWAIT_CHECKPOINT}
        def work = #{step}
        work until checkpoint?
        Process.kill(:KILL, $$)
      RUBY

      assert_equal 137, result.status
      assert_at_least 300, total(saved, "Object#work")
      refute_empty saved.losses
    end
  end

  # The checkpoint does not fit into the pipe, and so lasts until the program reads it.
  def test_the_time_of_a_checkpoint_goes_to_no_method_that_may_not_have_run
    File.mkfifo(path("profile.rbsight"))
    ballast = Random.new(1).bytes(20_000).unpack1("H*")
    assert_success ruby(<<~RUBY, "-r", SPIN, "-rrbsight/auto")
      PIPE = File.open("profile.rbsight", File::RDONLY | File::NONBLOCK)
      PIPE.fcntl(1031, 4096) # F_SETPIPE_SZ
      def before = (sleep(0.01) until PIPE.read_nonblock(1, exception: false).is_a?(String)) # #{ballast}
      def meanwhile = sleep(0.05)
      def after = PIPE.read && File.delete("profile.rbsight") && spin(0)
      %i[before meanwhile after].each { send(_1) }
    RUBY
    blind = by_path(saved, "time").select { |path, _| path.end_with?("(not sampled)") }

    assert_equal ["<main> > Array#each > block in <main> > (not sampled)"], blind.keys
    assert_at_least 50, blind.values.sum
  end

  def test_a_process_killed_in_one_long_sleep_leaves_its_checkpoint
    result = run_sampled(<<~RUBY, timeout: 60)
      def nap = sleep
      spawn("sh", "-c", 'until ls "$RBSIGHT_SPOOL" | grep -q "rbsight$"; do sleep 0.1; done; kill -9 $PPID')
      nap
    RUBY

    assert_equal 137, result.status
    assert_at_least 300, total(saved, "Object#nap")
  end
end
