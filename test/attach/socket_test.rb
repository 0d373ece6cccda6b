# frozen_string_literal: true

require_relative "../support/agent_case"

class SocketTest < AgentCase
  parallelize_me!

  def agent(source) = workspace.run(*Workspace::BARE_RUBY, "-I", Workspace::LIB, "-e", source, env: live_env)

  def test_only_the_user_can_reach_it
    program = obedient
    modes = ["sockets", "sockets/#{program.pid}.sock"].map { File.stat(path(_1)).mode & 0o777 }
    assert_equal [0o700, 0o600], modes
  end

  def test_every_ending_removes_it
    ["exit!", "raise", "exec 'true'", "Process.kill(:TERM, $$); sleep", "Process.wait(fork {})"].each do |ending|
      result = agent("require 'rbsight/agent'; puts Dir.children('sockets').size; $stdout.flush; #{ending}")
      assert_equal ["1\n", []], [result.out, sockets], ending
    end
  end

  def test_stale_ones_are_replaced_or_swept
    killed = obedient.tap(&:kill)
    write("sockets/notes.txt", "")
    assert_equal ["#{killed.pid}.sock", "notes.txt"], sockets

    program = obedient(feature: nil)
    UNIXServer.new(path("sockets/#{program.pid}.sock")).close
    assert_refused rbsight("attach", program.pid.to_s, "-m", "trace"), /has no agent/
    program.ask("require 'rbsight/agent'")
    assert_success rbsight("attach", program.pid.to_s, "-d", "1ms")
    eventually("a clean folder") { sockets == ["#{program.pid}.sock", "notes.txt"] }
  end

  def test_an_unsafe_folder_is_refused_and_the_program_runs
    Dir.mkdir(path("open"))
    File.chmod(0o755, path("open"))
    Dir.mkdir(path("private"), 0o700)
    File.symlink("private", path("link"))
    faults = { "open" => /open to other users/, "link" => /a link/, "x" * 100 => /too long/, "a/b" => /No such file/ }
    faults.each do |name, fault|
      result = ruby("require 'rbsight/agent'; puts 'ran'", "--disable-gems", env: { "RBSIGHT_SOCKET_FOLDER" => name })
      assert_equal "ran\n", assert_success(result).out
      assert_match(/\Arbsight: process \d+ has no agent: .*#{fault}.*\n\z/, result.err)
    end
    assert_refused rbsight("attach", Process.pid.to_s, env: { "RBSIGHT_SOCKET_FOLDER" => "open" }), /not a private/
  end

  def test_another_user_is_kept_out
    skip "only root can play two users" unless Process.uid.zero?
    nobody = 65_534
    program = obedient
    program.ask("Process.euid = #{nobody}")

    assert_empty reply_of(program, ["S", 1, "1"].pack("aVa*"))
    assert_refused rbsight("attach", program.pid.to_s, "-m", "trace"), /belongs to another user/
    File.chown(nobody, nil, path("sockets"))
    assert_match(/it belongs to another user/, agent("require 'rbsight/agent'").err)
  end
end
