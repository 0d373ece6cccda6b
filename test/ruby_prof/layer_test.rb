# frozen_string_literal: true

require_relative "layer_case"

# What the comparison with the real gem cannot show.
class RubyProfLayerTest < RubyProfLayerCase
  def test_requiring_the_gem_loads_nothing
    assert_prints "[false, false]", 'p [require("ruby-prof"), require("ruby-prof/rack")]'
  end

  def test_overlapping_profiles_pause_apart
    assert_prints "[[3, 1], [1, 2], false]", <<~RUBY
      outer = Profile.new.start
      a
      inner = Profile.new.start
      a
      inner.pause
      a
      outer.pause
      a
      inner.resume { b }
      outer.resume
      inner.resume
      b
      p [calls(outer.stop, :a, :b), calls(inner.stop, :a, :b), Rbsight.recording?]
    RUBY
  end

  def test_profiles_of_concurrent_threads_lose_no_call
    assert_prints "[[100], [200], [300], [400]]", <<~RUBY
      threads = (1..4).map do |n|
        Thread.new { Profile.profile(include_threads: [Thread.current]) { (n * 100).times { a; Thread.pass } } }
      end
      p threads.map { calls(_1.value, :a) }
    RUBY
  end

  def test_a_wait_is_whole_although_another_profile_cuts_it
    assert_prints true, <<~RUBY
      def nap_once_joined = (Thread.pass until Thread.main.stop?; Profile.profile { sleep 0.05 })
      result = Profile.profile { Thread.new { nap_once_joined }.join }
      p find(result, :join).first.wait_time >= 0.04
    RUBY
  end

  def test_recursion_counts_once_and_depth_is_no_limit
    assert_prints "[3001, true, true, true]", <<~RUBY
      def down(n) = n < 1 ? sleep(0.01) : down(n - 1)
      result = Marshal.load(Marshal.dump(Profile.profile { down(3000) }))
      method = find(result, :down).first
      total = result.threads.first.total_time
      Thread.new { RubyProf::MultiPrinter.new(result, %i[flat graph stack tree dot]).print }.join
      p [method.called, method.recursive?, method.total_time.between?(0.009, total),
         method.call_trees.callees.all? { _1.total_time <= total }]
    RUBY
  end

  def test_exclusions_reach_rbsights_reports_and_keep_the_total
    assert_success run_layer(<<~RUBY)
      def made = Array.new(4) { [] }
      profile = Profile.new(measure_mode: RubyProf::ALLOCATIONS, exclude_common: true)
      profile.exclude_methods!(Array, :initialize)
      profile.exclude_singleton_methods!(Array, :new)
      profile.profile { 2.times { made } }.to_rbsight.save("profile.rbsight")
    RUBY

    assert_equal({ "(profiled block)" => 0, "(profiled block) > Object#made" => 10 }, by_path(saved, "allocations"))
  end

  def test_pages_list_the_chosen_methods_and_the_allocations_as_text
    assert_prints "[1, true, false]", <<~RUBY
      define_method(:"<b>") { [[], [], [], []] }
      result = Profile.profile(measure_mode: RubyProf::ALLOCATIONS, track_allocations: true) { [send(:"<b>"), a] }
      RubyProf::GraphHtmlPrinter.new(result).print(page = +"", min_percent: 50, max_percent: 90)
      p [page.scan('class="subject"').size, page.include?("<td>5<td>Array in Object#&lt;b&gt;"), page.include?("#<b>")]
    RUBY
  end

  def test_exceptions_and_jumps_end_the_recording
    result = assert_success(run_layer(<<~RUBY))
      p calls(Profile.profile { a; raise IOError }, :a), catch(:out) { Profile.profile { throw :out, 7 } }
      p Rbsight.recording?
    RUBY

    assert_equal "[1]\n7\nfalse\n", result.out
    assert_match(/\Arbsight: the profiled block ended early with IOError.*\n\z/, result.err)
  end

  def test_a_signal_handler_and_a_forked_child_can_stop_it
    assert_prints "[0, 1]\n[1, 0]", <<~RUBY
      profile = Profile.new.start
      a
      Process.wait(fork { b; p calls(profile.stop, :a, :b) })
      trap("USR1") { profile.stop }
      Process.kill("USR1", Process.pid)
      sleep 0.01 while profile.running?
      p calls(profile, :a, :b)
    RUBY
  end

  def test_what_cannot_be_done_is_refused
    lines = assert_success(run_layer(<<~RUBY)).out.lines
      def refused = (yield rescue puts $!.message)
      result = Profile.profile { a }
      refused { RubyProf::FlatPrinter.new(result).print(+"", sort_method: :selftime) }
      refused { RubyProf::FlatPrinter.new(result).print(+"", min_percent: "5") }
      refused { RubyProf::MultiPrinter.new(result, [:falt]) }
      Rbsight.profile(mode: :trace) { refused { Profile.profile { a } } }
    RUBY

    [/sort_method "selftime"/, /min_percent must/, /unknown printer :falt/,
     /already running/].zip(lines) { |pattern, line| assert_match pattern, line }
  end

  def test_rack_keeps_its_files_in_the_folder_and_lets_errors_through
    assert_prints "[1, 1, IOError, 1]", <<~'RUBY'
      app = Rack::RubyProf.new(->(env) { env["PATH_INFO"] == "/fail" ? raise(IOError) : a },
                               path: "out", printers: { RubyProf::FlatPrinter => "flat.txt" })
      errors = Class.new { def puts(_) = nil }.new
      answer = ->(path) { app.call("PATH_INFO" => path, "rack.errors" => errors) rescue $!.class }
      answers = ["/../../x\0\xFF", "/#{"y" * 999}", "/fail"].map(&answer)
      Rbsight.profile(mode: :trace) { answers << answer.call("/busy") }
      p answers
    RUBY

    assert_equal ["..-..-x__-flat.txt", "fail-flat.txt", "#{"y" * 200}-flat.txt"], Dir.children(path("out")).sort
  end

  def test_the_variables_choose_the_measure
    assert_prints 1, "p Profile.new.measure_mode", env: { "RUBY_PROF_CLOCK_MODE" => "clock" }
    [[{ "RUBY_PROF_MEASURE_MODE" => "allocations", "RUBY_PROF_CLOCK_MODE" => "clock" }, :allocations],
     [{ "RUBY_PROF_CLOCK_MODE" => "process" }, :cpu],
     [{ "RUBY_PROF_MEASURE_MODE" => "process", "RBSIGHT_MODE" => "trace" }, :wall]].each do |env, measure|
      assert_success ruby("1", "--disable-gems", "-rrbsight/auto", env:)
      assert_equal [:trace, measure], [saved.mode, saved.measure]
    end
    result = ruby("1", "--disable-gems", "-rrbsight/auto", env: { "RUBY_PROF_MEASURE_MODE" => "wal" })

    assert_match(/not profiled: unknown RUBY_PROF_MEASURE_MODE "wal"/, result.err)
  end

  def test_a_given_frequency_turns_cycles_into_time
    skip "no invariant time-stamp counter" unless Native.invariant_tsc?
    env = { "RUBY_PROF_CLOCK_MODE" => "cpu", "RUBY_PROF_CPU_FREQUENCY" => "1e6" }

    assert_prints true, "p Profile.profile { sleep 0.01 }.threads.first.total_time > 1", env: env
    assert_success ruby("1", "--disable-gems", "-rrbsight/auto", env:)
    assert_equal [1_000_000], saved.tables.detail("cycles_per_second")
  end

  def test_unprof_prints_at_exit
    assert_match(/ 2 +Object#a /, assert_success(run_layer("require 'unprof'\na\na")).out)
  end

  def test_the_command_runs_the_script_as_ruby_would
    write("job.rb", "module Job; def self.run = step; def self.step = 1; end\n" \
                    "at_exit { Job.run }\np __FILE__ == $0, ARGV\nexit 5")
    result = rbsight("ruby-prof", "--exclude", "Job.run", "job.rb", "x", "--", "-p")

    assert_equal 5, result.status
    assert_match(/\Atrue\n\["x", "-p"\]\nMeasure Mode: wall_time\n.* 1 +<Module::Job>#step /m, result.out)
    refute_includes result.out, "#run"
  end

  def test_the_command_refuses_bad_flags_before_the_run
    write("job.rb", "puts 1")

    assert_refused rbsight("ruby-prof", "-p", "grpah", "job.rb"), /unknown printer/, status: 2
    assert_refused rbsight("ruby-prof", "-p", "multi", "-f", "missing", "job.rb"), /does not exist/
    assert_refused rbsight("ruby-prof", "other.rb"), /no such file/
  end

  def test_the_rake_task_writes_a_report_for_each_file
    write("lib/work.rb", "def work = 1")
    write("one_test.rb", "require 'work'\nwork")
    assert_success ruby(<<~RUBY, "-rrbsight/ruby_prof")
      require "ruby-prof/task"
      RubyProf::ProfileTask.new { _1.test_files = ["one_test.rb"] }
      Rake::Task[:profile].invoke
    RUBY

    assert_match(/ 1 +Object#work /, File.read(path("profile/one_test.txt")))
  end

  def test_rubygems_tells_tools_such_as_test_prof_the_version
    source = 'require "ruby-prof"; gem "ruby-prof", ">= 1.4"; print Gem.loaded_specs["ruby-prof"].version'

    assert_equal "2.0.5", assert_success(ruby(source, "-rrbsight/ruby_prof")).out
  end
end
