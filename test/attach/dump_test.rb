# frozen_string_literal: true

require_relative "outside_case"

class DumpTest < OutsideCase
  for_each_ruby(:test_names_each_wait_its_holder_and_the_deadlock) do |ruby|
    process = dump_at_rest(target(program("waits"), ruby:).pid)
    waits = process["threads"].map { [_1["name"], *_1["wait"].values_at("kind", "holder")] }

    assert_equal [["main", "join", 2], ["transfer", "lock", 3], ["refund", "lock", 2], ["keeper", "sleep", nil],
                  ["monitor", "lock", 4], *[["worker", "queue", nil]] * 3, ["condition", "condition", nil],
                  ["reader é\e[31m", "io", nil]], waits
    assert_equal [[2, 3]], process["deadlocks"]
    assert_match(/\AMutex Monitor pipe:\[\d+\] \(fd \d+\)\z/,
                 process["threads"].values_at(1, 4, 9).map { _1["wait"]["subject"] }.join(" "))
  end

  for_each_ruby(:test_a_long_c_call_holds_the_gvl) do |ruby|
    busy = inline(<<~RUBY, ruby:)
      Thread.new { loop { sleep 0.001 } }
      ready
      Thread.current.priority = 3
      3.pow(1 << 40_000_000, (1 << 4096) + 1)
    RUBY
    process = dump_when(busy.pid) { _1["threads"].map { |thread| thread["state"] } == %w[running gvl_wait] }
    main, other = process["threads"]

    assert_equal [true, 1], [main["holds_gvl"], other["wait"]["holder"]]
  end

  for_each_ruby(:test_shows_every_ractor_and_a_forked_worker) do |ruby|
    parent = inline(<<~RUBY, ruby:)
      def serve = sleep
      fork { $0 = "shop: worker 1: secret"; Ractor.new { serve }; ready; sleep }
      Process.wait
    RUBY
    processes = eventually("the Ractor") do
      all = dump(parent.pid)
      all if all.flat_map { _1["threads"] }.map { _1.dig("wait", "kind") } == %w[child sleep sleep]
    end
    main, ractor = processes.last["threads"]

    assert_equal [processes.last["pid"], 1, 2], [main["native_id"], main["ractor"], ractor["ractor"]]
    assert_equal "shop: worker 1", processes.last["command"]
    assert_includes functions(ractor), "Object#serve"
  end

  for_each_ruby(:test_a_join_with_a_timeout_is_no_deadlock) do |ruby|
    waiter = inline("lock = Mutex.new.lock; other = Thread.new { lock.lock }; ready; other.join(3600)", ruby:)
    process = dump_at_rest(waiter.pid)

    assert_equal [[2, 1], []], [process["threads"].map { _1["wait"]["holder"] }, process["deadlocks"]]
  end

  def test_text_groups_equal_stacks_and_escapes_names
    waiting = target(program("waits"))
    dump_at_rest(waiting.pid)
    text = assert_success(rbsight("dump", waiting.pid.to_s)).out

    assert_match(/^Deadlock:\n  thread 2 \(transfer\), at \S+waits.rb:8, is waiting for a Mutex, held by thread 3 /,
                 text)
    assert_includes text, "\nThreads 6-8 (worker): waiting on a queue\n"
    assert_includes text, "(reader é\\e[31m): waiting for I/O on pipe:"
  end

  def test_names_the_peer_of_a_socket
    reader = inline(<<~RUBY)
      require "socket"
      server = TCPServer.new("127.0.0.1", 0)
      socket = TCPSocket.new("127.0.0.1", server.addr[1])
      puts "ready", server.addr[1]
      $stdout.flush
      socket.read
    RUBY

    assert_match(/\ATCP connection to 127.0.0.1:#{reader.gets} /,
                 dump_at_rest(reader.pid).dig("threads", 0, "wait", "subject"))
  end

  def test_native_frames_of_a_wait_that_has_no_name
    skip "native frames need x86-64" unless RUBY_PLATFORM.start_with?("x86_64")
    File.mkfifo(path("fifo"))
    stuck = inline("ready; File.open('fifo')")
    process = dump_when(stuck.pid) { _1["threads"].first.values_at("native_stack", "wait").all? }
    main = process["threads"].first

    assert_match(/open.* \S*libc/, main["native_stack"].first.values_at("function", "library").join(" "))
  end

  def test_a_stopped_process_is_read_and_stays_stopped
    stopped = target(program("short_calls"))
    dump_when(stopped.pid) { functions(_1["threads"].first).include?("Object#work") }
    stopped.signal(:STOP)
    Process.wait(stopped.pid, Process::WUNTRACED)

    assert_match(/1 thread, stopped\).*: stopped while it ran/m, assert_success(rbsight("dump", stopped.pid.to_s)).out)
    assert Attach::Procfs.stopped?(stopped.pid)
  end

  def test_a_ruby_whose_files_have_gone
    library = File.read("/proc/self/maps")[%r{/\S*/libruby[^/\s]*$}] or skip "this Ruby is linked statically"
    FileUtils.cp(library, path("copy.so"))
    orphan = inline("ready; sleep", env: { "LD_PRELOAD" => path("copy.so") })
    File.delete(path("copy.so"))

    assert_includes File.read("/proc/#{orphan.pid}/maps"), "copy.so (deleted)"
    assert_equal %w[Kernel#sleep <main>], functions(dump_at_rest(orphan.pid)["threads"].first)
  end

  def test_a_process_in_other_namespaces
    unshare = %w[unshare --pid --mount --fork --mount-proc]
    skip "this user cannot make namespaces" unless system(*unshare, "true", err: File::NULL)
    script = "Thread.new { $stdin.read }; puts 'ready'; $stdout.flush; sleep"
    outer = background(*unshare, *Workspace::BARE_RUBY, "-e", script).tap { _1.await(/ready/) }
    process = dump_when(outer.pid) { _1.dig("threads", 1, "wait", "subject") }

    assert_equal "1", Attach::Procfs.status(process["pid"], "NSpid").last
    assert_empty process["threads"].map { _1["native_id"].to_s } - Dir.children("/proc/#{process["pid"]}/task")
  end

  def test_refusals
    other = background("cat")
    assert_refused rbsight("dump", other.pid.to_s), /process \d+ \(cat\) is not CRuby/
    assert_refused rbsight("dump", other.pid.to_s, "-f", "jsno"), /json/, status: 2
    assert_refused rbsight("dump"), /needs the id of one process/, status: 2
    other.finish
    assert_refused rbsight("dump", other.pid.to_s), /there is no process/
  end

  def test_another_users_process_is_refused
    skip "only root can play two users" unless Process.uid.zero?
    owned = inline("ready; sleep")
    error = IO.popen("-") do |child|
      next child.read if child

      Process::UID.change_privilege(65_534)
      Attach::RubyProcess.open(owned.pid)
    rescue Rbsight::Error => e
      $stdout.syswrite(e.message)
    ensure
      exit!(0) unless child
    end

    assert_equal "cannot read process #{owned.pid}: it belongs to another user. Run rbsight with sudo", error
  end

  def test_each_cause_of_a_refusal_has_its_remedy
    usual = { owner: 1000, user: 1000, capable: false, scope: 0 }
    { { scope: 1 } => /ptrace_scope is 1.*sysctl/, { scope: 3, user: 0 } => /until a reboot/,
      { user: 0 } => /--cap-add SYS_PTRACE/, { user: 0, capable: true } => /seccomp, SELinux/,
      { owner: 5, scope: 1 } => /another user/, {} => /changed its user/ }.each do |facts, remedy|
      assert_match remedy, Attach::Refusal.new(7, **usual, **facts).message
    end
  end
end
