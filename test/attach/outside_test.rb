# frozen_string_literal: true

require_relative "outside_case"

# attach and top, on processes without the agent.
class OutsideTest < OutsideCase
  def test_records_a_process_and_the_workers_that_it_starts
    program = obedient(feature: nil)
    client = attach(program.pid)
    known = tasks_of(client)
    child = program.ask("def in_worker() = sleep; worker { in_worker }").to_i
    await_sampler(client, known)
    program.ask("first_job")
    detach(client)

    assert_equal([[program.pid], [child]], %w[Object#first_job Object#in_worker].map { pids_in(saved, _1) })
    assert_includes text(saved, :annotate, idle: true), "p scope.eval(line)"
    %i[html pprof speedscope].each { assert_success rbsight("report", "-f", _1.name, "-o", "out.#{_1}") }
  end

  def test_says_what_the_agent_would_add_and_leaves_source_out
    result = assert_success(rbsight("attach", obedient(feature: nil).pid.to_s, "-d", "50ms", "--no-source"))

    assert_match(%r{\Arbsight: reading process \d+ from outside.*rbsight/agent" would add labels.*\nRecording},
                 result.err)
    assert_empty saved.tables.sources
  end

  def test_the_cpu_clock_leaves_waits_out
    busy = inline(<<~RUBY)
      def nap = sleep
      def burn = loop { Array.new(1000) { Object.new } }
      Thread.new { nap }
      ready
      burn
    RUBY
    client = attach(busy.pid, "--measure", "cpu")
    spent = cpu_ns(busy.pid)
    eventually("some work") { cpu_ns(busy.pid) - spent > 500_000_000 }
    detach(client)
    spent = cpu_ns(busy.pid) - spent

    refute_includes json(saved).names, "Object#nap"
    assert_in_epsilon spent, json(saved).figure("Object#burn", "total_ns"), 0.4
    assert_includes json(saved).names, "(GC sweeping)" if RUBY_PLATFORM.start_with?("x86_64")
  end

  def test_a_wait_for_a_cpu_is_told_from_running
    core = Attach::Procfs.status("self", "Cpus_allowed_list").first[/\d+/]
    rivals = Array.new(3) { background("taskset", "-c", core, *Workspace::BARE_RUBY, program("short_calls")) }
    rivals.each { _1.await(/ready/) }
    assert_success rbsight("attach", rivals.first.pid.to_s, "-d", "500ms")
    times = saved.tables.amount_by(&:state)

    assert_operator times["cpu_wait"], :>, times["running"]
    assert_operator times["running"], :>, 0
  end

  def test_follows_an_exec_and_ends_with_the_process
    program = obedient(feature: nil)
    client = attach(program.pid)
    write("next.rb", "def afterwards = $stdin.gets\nputs 'there'; $stdout.flush; afterwards")
    known = tasks_of(client)
    program.ask("exec(RbConfig.ruby, '--disable-gems', 'next.rb') if require('rbconfig') || true")
    await_sampler(client, known)
    program.finish

    assert_equal 0, client.finish.last
    assert_includes json(saved, idle: true).names, "Object#afterwards"
  end

  def test_top_shows_threads
    waiting = target(program("waits"))
    dump_at_rest(waiting.pid)
    result = rbsight("top", waiting.pid.to_s, *%w[--threads --measure wall --refresh 100ms -n 1])

    assert_match(/^ +0.0% +0.0% +0.0% +[\d.]+%  #{waiting.pid} refund  Thread::Mutex#lock$/, assert_success(result).out)
  end

  def test_what_needs_the_agent_is_refused
    pid = obedient(feature: nil).pid.to_s

    assert_refused rbsight("attach", pid, "-m", "memory"), /has no agent .* memory mode needs one/
    assert_refused rbsight("attach", pid, "-m", "trace", "--no-agent"), /trace mode needs the agent/, status: 2
  end

  private

  def cpu_ns(pid) = File.read("/proc/#{pid}/schedstat").to_i

  def tasks_of(client) = Dir.glob("#{client.pid}/task/*", base: "/proc")

  # Each process has a thread of its own, which sleeps between samples.
  def await_sampler(client, known)
    eventually("a new sampler") do
      (tasks_of(client) - known).any? { Attach::Procfs.status(_1, "voluntary_ctxt_switches").first.to_i > 100 }
    end
  end
end
