# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../support/samples"
require_relative "../../lib/rbsight/attach/top_table"
require_relative "../../lib/rbsight/report/terminal"

class IdleTest < TestCase
  include Samples

  MAIN = "<main>@app.rb"
  THREAD = "block in <main>@app.rb"
  POOL = "block in Pool#spawn@gem/pool.rb"
  USERS = { "route" => "GET /users" }.freeze
  WORK = ["main", "running", 1000, "#{MAIN} > App#work@app.rb"].freeze
  JOIN = ["main", "blocked", 1000, "#{MAIN} > Thread#join"].freeze
  SERVER = [
    ["main", "running", 400, "<main>@bin/rails > Kernel#require"],
    ["main", "blocked", 200, "<main>@bin/rails > block in <top (required)>@flags.rb > Kernel#sleep"],
    ["main", "blocked", 9000, "<main>@bin/rails > Server#run@gem/server.rb > Thread#join"],
    ["reaper", "blocked", 9600, "block in Reaper.spawn@gem/reaper.rb > Kernel#sleep"],
    ["worker", "blocked", 8500, "#{POOL} > Thread::ConditionVariable#wait > Thread::Mutex#sleep"],
    ["worker", "blocked", 300, "#{POOL} > Rates.current@rates.rb:4 > Thread::Mutex#synchronize", USERS],
    ["worker", "blocked", 150, "#{POOL} > Db#checkout@gem/db.rb > Thread::Mutex#sleep", USERS],
    ["worker", "running", 50, "#{POOL} > Users#index@users.rb", USERS]
  ].freeze

  def test_a_server_shows_its_boot_and_its_requests
    assert_equal({ "Kernel#require" => 400, "Thread::Mutex#synchronize" => 300, "Kernel#sleep" => 200,
                   "Thread::Mutex#sleep" => 150, "Users#index" => 50 }.to_a, shown(*SERVER).to_a)
    assert_equal 27_100 * MS, json(samples(SERVER))["idle_ns"]
    assert_includes text(samples(SERVER), :flat), "Left out: 27.1 s of idle waits (reaper, main, worker)"
  end

  def test_hiding_gems_keeps_what_they_waited_for
    rows = { "Kernel#sleep" => 300, "Thread::Queue#pop" => 200, "IO#read" => 100 }.map do |call, time|
      ["main", "blocked", time, "#{MAIN} > Client#call@gem/client.rb > #{call}", USERS]
    end
    waits = json(samples(rows), hide_gems: true)["waits"].map { _1.values_at("kind", "total_ns") }

    assert_equal [["sleep", 300 * MS], ["queue", 200 * MS], ["io", 100 * MS]], waits
  end

  def test_a_route_is_ranked_by_wall_time
    assert_equal %w[Thread::Mutex#synchronize Thread::Mutex#sleep Users#index], shown(*SERVER, label: USERS).keys
  end

  def test_breakdowns_open_with_work
    assert_equal ["GET /users", "(none)"], text(samples(SERVER), :flat, by: :route).scan(%r{GET /users|\(none\)})
    assert_equal([["(app)", 950], ["lib", 150]],
                 json(samples(SERVER), by: :gem)["by"].map { [_1["value"], (_1["total_ns"] - _1["idle_ns"]) / MS] })
  end

  def test_loading_counts_for_the_gem_that_asked_for_it
    rows = [["main", "running", 9, "#{MAIN} > Kernel#require@gem/wrapper.rb > Kernel.require"],
            ["main", "running", 1, "#{MAIN} > <top (required)>@lib/ruby/3.4.0/x86_64-linux/date_core.so"]]

    assert_equal(["(app)", "date_core (standard library)"], json(samples(rows), by: :gem)["by"].map { _1["value"] })
  end

  def test_idle_waits_are_kept_on_request
    assert_equal 28_200, shown(*SERVER, idle: true).values.sum
    assert_equal({ "Kernel#sleep" => 9600 }, shown(*SERVER, thread: "reaper"))
    assert_equal({ "Thread#join" => 9000 }, shown(*SERVER, focus: "Server#run"))
    assert_includes text(samples(SERVER), :folded), "Thread#join"
  end

  def test_nothing_under_a_label_is_idle
    labelled = SERVER.map { [*_1.first(4), USERS] }

    assert_equal 28_200, shown(*labelled).values.sum
  end

  def test_a_server_without_labels
    assert_equal 950, shown(*SERVER.map { _1.first(4) }.reject { _1[3].include?("Db#") }).values.sum
  end

  def test_the_waits_of_a_script_are_its_cost
    calls = ["Kernel#sleep", "IO#read", "Thread::Queue#pop", "Http.get@gem/http.rb > IO#wait_readable", "Process.wait"]
    calls.product([WORK, [*WORK, USERS]]) do |call, work|
      assert_equal 6000, shown(work, ["main", "blocked", 5000, "#{MAIN} > #{call}"]).values.sum, call
    end
  end

  def test_a_join_gives_way_to_the_thread_that_it_waits_for
    ["Kernel#sleep", "IO#read", "Thread::Queue#pop", "Kernel#loop > #{THREAD} > Kernel#sleep"].each do |wait|
      assert_equal({ wait.split.last => 1000 }, shown(JOIN, ["child", "blocked", 1000, "#{THREAD} > #{wait}"]))
    end
  end

  def test_a_join_stays_if_nothing_else_shows_the_time
    reader = ["reader", "blocked", 1000, "block in Open3.capture3@gem/open3.rb > IO#read"]

    assert_equal({ "App#work" => 1000, "Thread#join" => 1000 }, shown(WORK, JOIN, reader))
  end

  def test_waiting_for_a_command_is_not_idle
    rows = [["main", "blocked", 500, "#{MAIN} > Open3.capture3@gem/open3.rb > Thread#value"],
            ["waiter", "blocked", 500, "(outside Ruby code)"], ["worker", *WORK.drop(1)]]

    assert_equal({ "App#work" => 1000, "Thread#value" => 500 }, shown(*rows))
  end

  def test_a_worker_that_waits_for_work_but_not_for_a_connection
    worker = [["worker", "running", 300, "#{THREAD} > App#job@app.rb"],
              ["worker", "blocked", 600, "#{THREAD} > Thread::Queue#pop"],
              ["worker", "blocked", 100, "#{THREAD} > App#job@app.rb > Db#checkout@gem/db.rb > Thread::Mutex#sleep"]]

    assert_equal({ "App#work" => 1000, "App#job" => 300, "Thread::Mutex#sleep" => 100 }, shown(WORK, *worker))
  end

  def test_a_helper_thread_of_the_application
    ticker = %w[blocked gvl_wait].map { ["ticker", _1, 500, "#{THREAD} > Kernel#loop > #{THREAD} > Kernel#sleep"] }

    assert_equal({ "App#work" => 1000 }, shown(WORK, *ticker))
    assert_equal({ "App#work" => 1000 }, shown(JOIN, ["worker", *WORK.drop(1)], *ticker))
  end

  def test_a_profile_of_nothing_but_idle_waits_shows_them
    assert_equal({ "Kernel#sleep" => 9600 }, shown(SERVER[3]))
  end

  def test_top_leaves_idle_waits_out
    tops = [false, true].map do |idle|
      table = Rbsight.const_get(:Attach)::TopTable.new(7, :wall, :self, idle:)
      table.update([samples(SERVER).tables], 1000 * MS, late: 0)
      StringIO.new(+"").tap { table.write(Rbsight.const_get(:Report)::Terminal.new(_1, {}), nil) }.string
    end

    assert_equal([false, true], tops.map { _1.include?("Thread#join") })
  end

  def test_a_request_on_a_thread_that_mostly_waits
    report = assert_success(ruby(<<~RUBY, "-rrbsight", "-rtimeout")).out
      def query(pipe) = Timeout.timeout(0.2) { pipe.read(1) }
      reader, _writer = IO.pipe
      Thread.new { Rbsight.profile { 3.times { query(reader) rescue nil } }.report(:flat, state: :blocked) }.join
    RUBY

    assert_match(/method\n.*% +IO#read/, report)
    refute_match(/\d\d\.\d% +Thread#join/, report) # Timeout has a brief one of its own
  end

  def test_a_wait_for_a_cpu_is_idle_only_in_a_helper
    reaper = "block in Reaper.spawn@gem/reaper.rb > Kernel#sleep"
    pop = "#{POOL} > Thread::Queue#pop"

    assert_equal({ "App#work" => 1000, "Thread::Queue#pop" => 300, "Job#run" => 200 },
                 shown(WORK, ["reaper", "blocked", 900, reaper], ["reaper", "cpu_wait", 100, reaper],
                       ["worker", "blocked", 500, pop], ["worker", "cpu_wait", 300, pop],
                       ["worker", "running", 200, "#{POOL} > Job#run@job.rb"]))
  end

  def test_waiting_fibers_are_shown_in_place_of_their_event_loop
    reactor = "#{MAIN} > Async::Scheduler#run_once@gem/scheduler.rb"
    fibers = ["waiting fibers", "blocked", 5000, "#{THREAD} > App#fetch@app.rb > IO#read"]

    ["IO::Event::Selector::EPoll#select", "IO::Event::Selector::EPoll#select > Thread.handle_interrupt",
     "IO::Event::Selector::Select#select@gem/select.rb > IO.select"].each do |call|
      event_loop = ["main", "blocked", 500, "#{reactor} > #{call}"]

      assert_equal({ "IO#read" => 5000, "App#work" => 1000 }, shown(WORK, event_loop, fibers))
      assert_equal [1000, 500], shown(WORK, event_loop).values
    end
  end

  def test_a_native_thread_that_works_is_shown
    assert_equal({ "App#work" => 1000, "vips_resize" => 600 },
                 shown(WORK, ["native thread vips", "running", 600, "vips_resize"]))
  end

  private

  # Self milliseconds by method, in the order that the text and the JSON must share.
  def shown(*rows, **options)
    profile = samples(rows)
    own = own_ms(json(profile, idle: false, **options)) { _1["self_ns"] }

    assert_equal own.to_a, own_ms(json(profile, **options)) { _1["self_ns"] - _1["self_idle_ns"] }.to_a
    assert_equal own.keys, text(profile, :flat, **options).scan(/\d% .*%  (\S+)/).flatten.first(own.size)
    own
  end

  def own_ms(report) = report.functions.to_h { [_1["name"], yield(_1) / MS] }.select { |_, ms| ms.positive? }
end
