# frozen_string_literal: true

require_relative "counts_case"

# Which code is counted, and under what.
class CountsCodeTest < CountsCase
  on_each_tier :code_from_every_source_is_counted do |flags|
    need_usual_build
    write("required.rb", "def required = nil")
    write("cached.rb", "def cached = nil")
    profile = counted(<<~RUBY, ruby_flags: flags)
      ISeq = RubyVM::InstructionSequence
      require "./required"
      def ISeq.load_iseq(path) = load_from_binary(compile_file(path).to_binary)
      load "./cached.rb"
      eval "def evaluated = nil"
      ISeq.compile("def compiled = nil").eval
      body = proc { nil }
      define_method(:from_block) { |one = 1| one }
      Object.define_method(:from_proc, body)
      def arguments(one, two = required, *, key: cached, **) = one
      def forwards(...) = arguments(...)
      50.times { evaluated; compiled; from_block; from_block(2); from_proc; body.call }
      50.times { arguments(1); arguments(1, 2); forwards(1, 2, 3, key: 4) }
    RUBY

    assert_equal({ required: 50, cached: 100, evaluated: 50, compiled: 50, from_block: 100, from_proc: 50,
                   arguments: 150, forwards: 50 }, calls_in(profile))
  end

  def test_a_method_that_is_running_has_no_count
    need_usual_build
    profile = profile_from(<<~RUBY)
      def leaf = nil
      def running(again) = again ? Rbsight.profile(calls: true) { 3.times { running(false) } } : leaf
      def suspended(again) = again ? Fiber.yield : leaf
      fiber = Fiber.new { suspended(true) }.tap(&:resume)
      profile = running(true)
      fiber.resume
    RUBY

    assert_equal({ leaf: 3 }, calls_in(profile))
    assert_nil json(profile).function("Object#running").fetch("calls")
    assert_match(/Not counted, since it was already running.*: Object#running\./, text(profile, :flat).tr("\n", " "))
  end

  def test_calls_go_by_thread_and_label
    profile = counted(<<~RUBY)
      def leaf = nil
      def work(times) = times.times { leaf }
      orders, done = Queue.new, Queue.new
      heir = Rbsight.label(part: "a") do
        work(1)
        Rbsight.label(part: "b") { work(20) }
        Thread.new { Thread.current.name = "heir"; 2.times { done << work(orders.pop) } }.tap { orders << 300; done.pop }
      end
      orders << 4000
      heir.join
    RUBY
    by_part = json(profile, by: "part")["by"].to_h { _1.values_at("value", "calls") }

    assert_equal({ "a" => 303, "b" => 21, nil => 4001 }, by_part)
    assert_equal({ work: 2, leaf: 4300 }, calls_in(profile, thread: "heir"))
  end

  def test_the_calls_of_middleware_go_to_the_route
    profile = profile_from(<<~RUBY, "-rrbsight/rack")
      Requests = Rbsight.const_get(:Integrations)::Requests
      Requests.expect_routes
      def middleware = nil
      def action = nil
      def serve(path, times)
        env = { "REQUEST_METHOD" => "GET", "PATH_INFO" => path }
        Requests.serve(env) do |labels|
          Rbsight.label(labels) do
            times.times { middleware }
            GC.start
            Requests.route(env, path) { |route| Rbsight.label(route) { action; [200, {}, []] } }.tap { middleware }
          end
        end
      end
      profile = Rbsight.profile(calls: true) { 3.times { serve("/a", 10); serve("/b", 100) } }
    RUBY

    assert_equal({ middleware: 33, action: 3 }, calls_in(profile, label: { route: "GET /a" }))
    assert_equal({ middleware: 303, action: 3 }, calls_in(profile, label: { route: "GET /b" }))
    assert_match(%r{ 3 +\S+ \S+ +102 .*GET /b}, text(profile, :flat, by: "route"))
  end

  def test_a_forked_child_counts_from_its_first_call
    profile = counted("def leaf = nil\n5.times { leaf }\nProcess.wait(fork { 70.times { leaf } })\nleaf")

    assert_equal([{ leaf: 76 }, { leaf: 6 }], [calls_in(profile), calls_in(profile, process: "main")])
  end

  def test_other_ractors_are_counted
    need_usual_build
    profile = counted(<<~RUBY, ruby_flags: ["-W0"])
      def leaf(number) = number
      ractors = Array.new(3) { Ractor.new { 50_000.times { leaf(_1) } } }
      50_000.times { leaf(_1) }
      ractors.each { _1.respond_to?(:value) ? _1.value : _1.take }
    RUBY

    assert_equal({ leaf: 200_000 }, calls_in(profile))
  end

  def test_a_pause_counts_nothing
    profile = profile_from(<<~RUBY)
      def leaf = nil
      def around = (Rbsight.resume; leaf)
      profile = Rbsight.profile(calls: true) { leaf; Rbsight.pause; 10.times { leaf }; around }
    RUBY

    assert_equal({ leaf: 2 }, calls_in(profile))
  end

  def test_methods_and_edges_stay_exact_past_the_node_limit
    profile = counted(<<~RUBY, "--max-nodes", "200")
      def left(depth) = split(depth)
      def right(depth) = split(depth)
      def split(depth) = depth > 0 && [left(depth - 1), right(depth - 1)]
      split(10)
    RUBY
    edges = by_path(profile).select { |path, _| path.end_with?("Object#left > Object#split") }

    assert_equal({ split: 2047, left: 1023, right: 1023 }, calls_in(profile))
    assert_equal 1023, edges.values.sum
    assert_includes profile.losses.keys.map(&:to_s), "calls_on_cut_paths"
  end

  def test_a_killed_process_keeps_its_counts
    need_usual_build
    run_sampled(<<~RUBY, "--calls")
      def leaf = nil
      1234.times { leaf }
      sleep 0.05 until Dir.glob("\#{ENV.fetch("RBSIGHT_SPOOL")}/*").any?
      Process.kill(:KILL, Process.pid)
    RUBY

    assert_equal({ leaf: 1234 }, calls_in(saved))
  end
end
