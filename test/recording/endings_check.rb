# frozen_string_literal: true

require_relative "../support/agent_case"

# Processes that never hand their profile over. These wait for a checkpoint or for attach's patience.
class LiveEndingsCheck < AgentCase
  parallelize_me!

  # The first checkpoint comes after a second, and the second after five.
  def attach_until_checkpoint(program) = attach(program.pid).tap { program.ask("first_job; sleep 6") }

  def test_a_killed_process_leaves_its_checkpoint
    program = obedient
    client = attach_until_checkpoint(program)
    program.kill

    assert_equal 0, client.finish.last
    assert_equal({ "killed_processes" => 1 }, saved.losses)
    assert_includes json(saved).names, "Object#first_job"
  end

  def test_a_killed_trace_leaves_its_checkpoint
    program = obedient
    client = attach(program.pid, "--mode", "trace").tap { program.ask("first_job; sleep 6") }
    program.kill

    assert_equal 0, client.finish.last
    assert_equal({ "killed_processes" => 1 }, saved.losses)
    assert_includes json(saved).names, "Object#first_job"
  end

  def test_a_stopped_process_leaves_its_checkpoint_and_recovers
    program = obedient
    client = attach_until_checkpoint(program)
    program.signal(:STOP)
    assert_match(/did not answer at the end/, detach(client))
    assert_equal({ "silent_processes" => 1 }, saved.losses)

    program.signal(:CONT)
    eventually("the end") { program.ask("Rbsight.recording?") == "false" }
  end

  def test_a_call_that_must_not_be_interrupted_is_left_alone
    program = obedient
    program.tell("puts 'reading'; $stdin.sysread(1)")
    program.await(/reading/)
    eventually("the read") { File.read("/proc/#{program.pid}/stat").include?(") S ") }

    assert_match(/from outside/, assert_success(rbsight("attach", program.pid.to_s, "-d", "50ms")).err)
    assert_includes json(saved).names, "IO#sysread"
    assert_refused rbsight("attach", program.pid.to_s, "--mode", "memory"), /does not answer/
    assert_equal '"\n"', program.ask("")
    eventually("no recording") { program.ask("Rbsight.recording?") == "false" }
  end

  def test_a_killed_trace_is_told_of
    program = obedient
    client = attach(program.pid, "--mode", "trace")
    program.kill

    output, status = client.finish
    assert_match(/ended before it could send its profile\n.*no process sent a profile/, output)
    assert_equal 1, status
  end
end
