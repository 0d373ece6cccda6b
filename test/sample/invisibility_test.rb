# frozen_string_literal: true

require_relative "sample_case"

class InvisibilityTest < SampleCase
  FAST = %w[--interval 100us].freeze
  AWAIT_CHECKPOINT = 'def checkpoint? = Dir.children(ENV["RBSIGHT_SPOOL"]).any?(/\.rbsight\z/)'

  tag :linux
  def test_system_calls_in_c_code_are_not_interrupted
    build_waits
    program = "require './waits'\np [true, false].map { |keep_gvl| spin(0.02); count_interruptions(keep_gvl) }"
    counts = [[], FAST, [*FAST, "--measure", "cpu"], [*FAST, "--no-signals"], [*FAST, "--native"]].to_h do |flags|
      out = output_of(program, *flags)
      assert_predicate total(saved, "Kernel#count_interruptions"), :positive? unless flags.include?("--no-signals")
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

  def test_every_ractor_is_sampled
    skip "the public API reads only the main Ractor's stacks" unless usual_build?
    out = output_of(<<~RUBY)
      def work(steps = 6_000_000) = (steps -= 1 while steps > 0)
      def inside = work
      ractors = Array.new(2) { |n| Ractor.new(n) { |m| Rbsight.label(n: m) { inside; m } } }
      p ractors.map { _1.respond_to?(:value) ? _1.value : _1.take }
      spin
    RUBY

    assert_equal "[0, 1]\n", out
    assert_equal([%w[inside work]] * 2, %w[0 1].map { methods_in(saved, label: { "n" => _1 }) })
    assert_empty saved.losses.except("untimed_collections")
  end

  def test_mn_threads_get_their_own_cpu_time_and_waits
    skip "this Ruby has no M:N threads" unless ruby_from?("3.3")
    cpu_ns = output_of(<<~RUBY, env: { "RUBY_MN_THREADS" => "1" }).to_i
      def work = 3_000_000.times { }
      def nap = sleep(0.1)
      def now = Process.clock_gettime(Process::CLOCK_PROCESS_CPUTIME_ID, :nanosecond)
      start = now
      Array.new(3) { Thread.new { work; nap; work } }.each(&:join)
      p now - start
    RUBY

    assert_in_epsilon cpu_ns, total(saved, "Object#work", state: :running), 0.25
    assert_at_least 290, total(saved, "Object#nap")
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
  def test_sampling_and_the_gc_go_on_during_a_checkpoint
    File.mkfifo(path("profile.rbsight"))
    ballast = Random.new(1).bytes(20_000).unpack1("H*")
    assert_success ruby(<<~RUBY, "-r", SPIN, "-rrbsight/auto")
      PIPE = File.open("profile.rbsight", File::RDONLY | File::NONBLOCK)
      PIPE.fcntl(1031, 4096) # F_SETPIPE_SZ
      def before = (sleep(0.01) until PIPE.read_nonblock(1, exception: false).is_a?(String)) # #{ballast}
      def meanwhile = GC.start || spin(0.05)
      def after = PIPE.read && File.delete("profile.rbsight")
      %i[before meanwhile after].each { send(_1) }
    RUBY

    assert_at_least 35, total(saved, "Object#meanwhile")
  end

  tag :signals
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
