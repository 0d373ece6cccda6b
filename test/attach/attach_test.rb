# frozen_string_literal: true

require_relative "../support/agent_case"

class AttachTest < AgentCase
  parallelize_me!

  def mains = tables_of(saved).processes.to_h { [_1.pid, _1.main] }

  def test_records_workers_forked_before_and_during
    program = obedient
    early = program.ask("worker { loop { first_job; sleep 0.1 } }").to_i
    eventually("the worker's socket") { sockets.include?("#{early}.sock") }
    client = attach(program.pid)
    late = program.ask("Process.wait(fork { second_job; exit! })").to_i
    brief = program.ask("Process.wait(fork { exit! })").to_i

    assert_match(/Saved profile.rbsight/, detach(client))
    assert_equal({ program.pid => true, early => false, late => false, brief => false }, mains)
    assert_equal [[late], {}], [pids_in(saved, "Object#second_job"), saved.losses]
    refute_match(/Rbsight/, text(saved, :json, idle: true))
    assert_equal 2, sockets.size
  end

  def test_a_process_that_waits_is_recorded_for_the_duration_and_again
    program = obedient
    2.times do
      assert_empty assert_success(rbsight("attach", program.pid.to_s, "-q", "-d", "100ms", "-o", "a.rbsight")).err
      assert_operator json(saved("a.rbsight")).figure("IO#gets", "self_ns"), :>, 0
      assert_operator saved("a.rbsight").duration_ns, :>=, 100_000_000
    end
    assert_equal [["", 0], []], [program.finish, sockets]
  end

  def test_any_signal_saves_the_profile_and_the_earlier_one_is_kept
    program = obedient
    program.ask("$0 = 'worker postgres://user:secret@host'")
    detach(attach(program.pid, "--arguments"))
    client = attach(program.pid)
    client.signal(:USR1)
    client.finish

    assert_equal(["worker", "worker postgres://user:secret@host"],
                 [saved, saved("profile.rbsight.old")].map { tables_of(_1).processes.first.command })
  end

  def test_takes_the_other_modes
    program = obedient
    client = attach(program.pid, "--mode", "memory")
    program.ask("($kept = allocate).size")
    detach(client)
    assert_in_delta 1_000_000, json(saved).figure("Object#allocate", "total_retained_bytes"), 10_000

    client = attach(program.pid, "--mode", "trace", "--no-c-calls")
    program.ask("7.times { counted }")
    detach(client)
    assert_calls({ "Object#counted" => 7, "Integer#itself" => 0 }, saved)
  end

  def test_turns_a_jit_off_only_when_allowed
    program = obedient("--yjit")
    assert_refused rbsight("attach", program.pid.to_s, "--mode", "sites"), /YJIT off for good \(--allow-jit-off/
    assert_success rbsight("attach", program.pid.to_s, "--mode", "sites", "--allow-jit-off", "-d", "1ms")
    assert_equal :sites, saved.mode
  end

  def test_follows_a_daemon_and_ends_with_it
    program = obedient
    client = attach(program.pid)
    daemon = program.ask("first_job; Process.daemon(true, true); second_job; Process.pid").to_i
    eventually("only the daemon's socket") { sockets.grep(/sock/) == ["#{daemon}.sock"] }
    program.finish

    assert_equal 0, client.finish.last
    assert_equal [[program.pid], [daemon]], pids_in_jobs(saved)
    assert_empty sockets
  end

  def test_goes_on_after_an_exec_that_fails
    program = obedient
    assert_equal "Errno::ENOENT", program.ask("exec('./missing') rescue $!.class")
    eventually("the socket") { sockets.any? }
    client = attach(program.pid)
    program.ask("first_job; (exec('./missing') rescue 0); second_job")
    eventually("the socket") { sockets.include?("#{program.pid}.sock") }
    detach(client)

    assert_empty %w[Object#first_job Object#second_job] - json(saved).names
  end

  def test_finds_workers_that_load_the_agent_themselves
    program = obedient(feature: nil)
    child = program.ask("worker { require 'rbsight/agent'; sleep }").to_i
    eventually("the worker's socket") { sockets.any? }

    result = assert_success(rbsight("attach", program.pid.to_s, "-d", "1ms", "--mode", "memory"))
    assert_match(/no agent, so only its workers/, result.err)
    assert_equal [child], tables_of(saved).processes.map(&:pid)

    assert_success rbsight("attach", program.pid.to_s, "-d", "1ms")
    read = tables_of(saved).processes.map { [_1.pid, _1.details["outside"]] }
    assert_equal [[program.pid, true], [child, nil]], read
  end

  def test_a_client_that_vanishes_ends_every_recording
    program = obedient
    client = attach(program.pid)
    program.ask("worker { sleep 0.01 while Rbsight.recording?; File.write('ended', '') }")
    assert_equal "true", program.ask("Rbsight.recording?")
    client.kill

    eventually("the end") { program.ask("Rbsight.recording?") == "false" && File.exist?(path("ended")) }
  end

  def test_says_who_records_already
    program = obedient
    client = attach(program.pid)
    assert_refused rbsight("attach", program.pid.to_s), /already being recorded by another rbsight attach/
    assert_equal "Rbsight::Error", program.ask("Rbsight.stop rescue $!.class")

    assert_equal "nil", program.ask("first_job; Rbsight.start")
    client.await(/has started a recording of its own/)
    detach(client)
    assert_includes json(saved).names, "Object#first_job"
    assert_refused rbsight("attach", program.pid.to_s), /already being recorded by its own code/
    assert_equal ":sample", program.ask("Rbsight.stop.mode")
  end

  def test_refusals
    program = obedient(feature: nil)
    assert_refused rbsight("attach", program.pid.to_s, "-m", "trace"), %r{no agent .* Add require "rbsight/agent"}
    assert_refused rbsight("attach", program.pid.to_s, "-o", "no/a"), /does not exist/
    assert_refused rbsight("attach", "1x"), /needs the id of one process/, status: 2
    assert_refused rbsight("attach", program.pid.to_s, "-d", "30"), /duration needs a unit/, status: 2
    program.finish
    assert_refused rbsight("attach", program.pid.to_s), /there is no process/
  end

  def test_the_agent_survives_what_it_does_not_understand
    program = obedient
    assert_equal(["", ""], ["GET / HTTP/1.0\r\n\r\n", "E\0\0\0\0"].map { reply_of(program, _1) })
    assert_match(/\AX.*does not know later=1/m, reply_of(program, ["S", 9, "1\nlater=1"].pack("aVa*")))
    assert_success rbsight("attach", program.pid.to_s, "-d", "1ms")
  end
end
