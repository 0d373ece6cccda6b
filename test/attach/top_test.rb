# frozen_string_literal: true

require "io/console"
require "pty"
require_relative "../support/agent_case"

class TopTest < AgentCase
  parallelize_me!

  FRAME = /\e\[H((?:\e\[2K[^\e]*){8})\e\[\?7h/n

  def width_of(frame) = frame.force_encoding(Encoding::UTF_8).split("\e[2K").map { _1.strip.size }.max

  def test_prints_tables_into_a_pipe
    program = obedient
    program.ask("worker { loop { first_job } }")
    eventually("the worker's socket") { sockets.size == 2 }
    out = assert_success(rbsight("top", program.pid.to_s, "-n", "2", "--refresh", "200ms", "--sort", "total")).out

    assert_equal 2, out.scan(/^rbsight top, CPU time: #{program.pid} /).size
    assert_match(/^2 processes: [\d.]+% of a core in the last /, out)
    assert_match(/^ *[\d.]+% +[\d.]+% .* Object#first_job .*obedient.rb:4$/, out)
    refute_includes out, "\e"
    eventually("the end") { program.ask("Rbsight.recording?") == "false" }
  end

  def test_ends_with_the_process
    program = obedient
    top = rbsight_beside("top", program.pid, "--refresh", "100ms", "--measure", "wall")
    top.await(/% .* IO#gets/)
    program.finish

    assert_match(/process #{program.pid} has ended/, top.finish.first)
  end

  def test_fits_a_terminal_and_gives_it_back
    program = obedient
    command = [*Workspace::RBSIGHT, "top", program.pid.to_s, "--refresh", "100ms", "--measure", "wall"]
    PTY.spawn(live_env.merge("TERM" => "xterm", "NO_COLOR" => "1"), *command) do |screen, keyboard, pid|
      screen.winsize = [8, 60]
      frames = "".b
      eventually("a table") { (frames << screen.readpartial(1 << 16)).scan(FRAME).flatten.any?(/IO#gets/n) }
      refute_predicate screen, :echo?
      keyboard.write("q")
      eventually("the end") { (frames << screen.readpartial(1 << 16)).include?("\e[?25h\e[?1049l") }

      assert_predicate Process.wait2(pid).last, :success?
      assert_operator width_of(frames.scan(FRAME).last.first), :<=, 60
      assert_predicate screen, :echo?
    end
  end

  def test_refusals
    assert_refused rbsight("top"), /needs the id of one process/, status: 2
    assert_refused rbsight("top", "1x", "2"), /needs the id of one process/, status: 2
    assert_refused rbsight("top", Process.pid.to_s, "--refresh", "1ms"), /from 100ms to 1h/, status: 2
    assert_refused rbsight("top", background("cat").pid.to_s), /\(cat\) is not CRuby/
  end
end
