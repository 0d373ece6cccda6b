# frozen_string_literal: true

require_relative "../support/agent_case"

class ContinuousTest < AgentCase
  parallelize_me!

  def continuous(period: "100ms", **settings)
    env = { period:, **settings }.to_h { |name, value| ["RBSIGHT_#{name.upcase}", value.to_s] }
    obedient(feature: "rbsight/continuous", env:)
  end

  def load_all(paths) = paths.map { Rbsight::Profile.load(_1) }
  def process_of(profile) = tables_of(profile).processes.first

  # Each period begins where the one before ended, but for the time that it says is lost.
  def assert_accounted_for(profiles)
    profiles.each_cons(2) do |earlier, later|
      gap_ns = process_of(later).started_at_ns - process_of(earlier).started_at_ns - earlier.duration_ns
      assert_in_delta gap_ns / 1000, later.losses.fetch("unrecorded_us"), 1000
    end
  end

  def test_periods_cover_the_whole_run
    program = continuous
    eventually("two periods") { periods.size >= 2 }
    program.ask("second_job")
    assert_equal ["", 0], program.finish

    profiles = load_all(periods)
    assert_accounted_for profiles
    assert_includes json(Rbsight::Profile.merge(profiles)).names, "Object#second_job"
    started = Time.at(0, process_of(profiles.first).started_at_ns, :nanosecond).utc
    assert_equal started.strftime("period-%Y%m%dT%H%M%S.%6NZ-#{program.pid}.rbsight"), File.basename(periods.first)
    refute_match(/threads/, text(Rbsight::Profile.merge(profiles), :flat).lines[1])
  end

  def test_follows_forks_and_daemons_and_saves_at_every_ending
    program = continuous(period: "1h", interval: "1ms")
    child = program.ask("Process.wait(fork { first_job; exit! })").to_i
    daemon = program.ask("Process.daemon(true, true); (exec('./missing') rescue second_job); Process.pid").to_i
    program.tell("exec 'true'")
    program.finish

    all = Rbsight::Profile.merge(load_all(periods))
    assert_equal([1, 1, 2], [program.pid, child, daemon].map { periods(_1).size })
    assert_equal [[child], [daemon]], pids_in_jobs(all)
    assert_equal [program.pid], tables_of(all).processes.select(&:main).map(&:pid)
  end

  def test_rotates_only_its_own_files
    foreign = %w[mine.rbsight period-1.rbsight period-20200101T000000.000000Z-1.rbsight.bak]
    foreign.each { write("profiles/#{_1}", "") }
    old = write("profiles/period-20200101T000000.000000Z-1.rbsight", "")
    program = continuous(keep: 2)
    first = eventually("a period") { periods(program.pid).first }
    eventually("rotation") { !File.exist?(first) }
    program.finish

    assert_equal 2, periods.size
    refute_path_exists old
    assert_equal foreign, Dir.children(path("profiles")).sort - periods.map { File.basename(_1) }
  end

  # In one step, so that no period is saved in between.
  def point_profiles_at(folder)
    File.symlink(folder, path("link"))
    File.rename(path("link"), path("profiles"))
  end

  def test_a_period_that_cannot_be_saved_is_told_once_and_counted
    %w[earlier later].each { Dir.mkdir(path(_1)) }
    point_profiles_at("earlier")
    program = continuous
    eventually("a period") { periods.any? }
    point_profiles_at("missing/folder")
    assert_match(/\Arbsight: cannot save a profile in .*profiles: No such file/, program.gets)
    point_profiles_at("later")
    eventually("a period") { periods.any? }

    assert_equal ["", 0], program.finish
    assert_accounted_for load_all(Dir.glob(path("earlier/period-*.rbsight")) + periods)
  end

  def test_a_pause_outlasts_the_period
    program = continuous
    program.ask("Rbsight.pause")
    count = periods.size
    eventually("more periods") { periods.size > count + 1 }

    assert_equal "true", program.ask("Rbsight.paused?")
  end

  def test_memory_mode
    program = continuous(period: "1h", mode: "memory", every: 1)
    program.ask("allocate.size")
    program.finish

    assert_in_delta 1_000_000, json(load_all(periods).first).figure("Object#allocate", "total_bytes"), 10_000
  end

  def test_bad_settings_leave_the_program_running
    write("file", "")
    { "PERIOD" => ["5", /needs a unit/], "KEEP" => ["0", /keep must be/], "MODE" => ["trace", /too slow/],
      "FOLDER" => ["file/a", /cannot make .*not a directory/] }.each do |name, (value, fault)|
      result = ruby("require 'rbsight/continuous'; p Rbsight.recording?", "--disable-gems",
                    env: { "RBSIGHT_#{name}" => value })
      assert_equal "false\n", assert_success(result).out
      assert_match(/\Arbsight: process \d+ is not profiled continuously: .*#{fault}.*\n\z/, result.err)
    end
  end

  def test_attach_is_told_of_it
    program = continuous
    program.ask("require 'rbsight/agent'")

    assert_refused rbsight("attach", program.pid.to_s), /already being recorded in continuous mode/
  end

  def test_the_command_runs_without_a_server
    result = rbsight("continuous", "--name", "shop", "--", "true")

    assert_equal "rbsight: nothing is pushed without --pyroscope URL\n", assert_success(result).err
  end

  def test_the_command_preloads_it_and_ends_as_the_program_does
    write("program.rb", "require 'rbsight/continuous'; system(*#{Workspace::BARE_RUBY}, '-e', ''); puts 'ran'; exit 3")
    result = rbsight("continuous", "--", *Workspace::BARE_RUBY, "-I", Workspace::LIB, "program.rb")

    assert_equal ["ran\n", "", 3], [result.out, result.err, result.status]
    assert_equal([true, false], load_all(periods).map { process_of(_1).main })
  end
end
