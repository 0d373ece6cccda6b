# frozen_string_literal: true

require_relative "../sample/sample_case"

# What a Ruby gets whose private structures are unknown. suite_check.rb runs far more, on a build without them.
class PublicApiTest < SampleCase
  PUBLIC = { "RBSIGHT_PUBLIC_API" => "1" }.freeze

  def recorded(source, *flags, **options) = sampled(source, *flags, env: PUBLIC, **options)
  def hears_of_waits? = ruby_from?("3.3")

  def test_samples_have_names_labels_threads_and_states
    profile = recorded(<<~RUBY)
      late = Class.new { def work = spin(0.05) }
      def nap = sleep(0.1)
      Rbsight.label(job: "a") { Fiber.new { Rbsight.label(job: "b") { Fiber.yield } }.resume.then { late.new.work } }
      Late = late
      nap
      Thread.new { (Thread.current.name = "worker") && spin(0.05) }.join
    RUBY

    assert_at_least 20, total(profile, "Late#work", label: { job: "a" }, state: :running)
    assert_equal 0, total(profile, "Late#work", label: { job: "b" })
    assert_at_least 50, total(profile, "Object#nap", state: :blocked)
    assert_at_least 20, total(profile, "Object#spin", thread: "worker")
    assert_match(/next safepoint\.\nRecorded through Ruby's public API: a block counts as its method/, report)
    assert_equal hears_of_waits?, !report.include?("(waiting)")
  end

  def test_a_wait_never_goes_to_the_code_after_it
    profile = recorded(<<~RUBY)
      def nap = sleep(0.3)
      def work = spin(0.02)
      napper = Thread.new { nap && work }
      sleep 0.01 while napper.alive?
    RUBY

    assert_equal 0, total(profile, "Object#work", state: :blocked) unless hears_of_waits?
    assert_at_least 200, total(profile, "Object#nap") + total(profile, "(waiting)")
  end

  def test_killed_threads_are_let_go
    assert_operator output_of(<<~RUBY, env: PUBLIC).to_i, :<, 150
      300.times { Thread.new { sleep }.tap { Thread.pass until _1.stop? }.kill.join }
      GC.start
      p ObjectSpace.each_object(Thread).count
    RUBY
  end

  def test_objects_are_counted_and_measured_dead_or_alive
    profile = recorded(<<~RUBY, mode: :memory)
      def drop = Array.new(1000, 0)
      def keep = "k" * 100_000
      def stamp = Time.at(0)
      KEPT = Array.new(10) { 20.times { drop && stamp } && keep }
      GC.start
      GC.respond_to?(:compact) && GC.compact
    RUBY
    figure = ->(name, field) { json(profile).figure("Object##{name}", "total_#{field}") }

    assert_equal([200, 200 * 8040, 0], %w[allocations bytes retained_bytes].map { figure.call("drop", _1) })
    assert_in_epsilon 1e6, figure.call("keep", "retained_bytes"), 0.01
    assert_operator figure.call("stamp", "bytes"), :>=, 200 * 64
    assert_empty profile.losses
  end

  def test_memory_mode_stands_aside_for_a_ractor_that_is_running
    assert_success ruby(<<~RUBY, "-W0", "-rrbsight", env: PUBLIC)
      Ractor.new { sleep }
      Rbsight.profile(mode: :memory) { Object.new }.save("profile.rbsight")
    RUBY

    assert_equal({ "allocations_after_ractor" => 1 }, saved.losses)
  end

  def test_calls_after_a_stack_overflow_are_in_their_place
    [[], ["--no-c-calls"]].each do |flags|
      paths = by_path(recorded(<<~RUBY, *flags, mode: :trace))
        def fall = fall
        def rest = nil
        def drop
          fall
        rescue SystemStackError
          rest
        end
        Fiber.new { 2.times { drop } && rest }.resume
      RUBY
      rests = paths.filter_map { |path, n| [path.scan(/Object#(\w+)/).join(" "), n] if path.end_with?("#rest") }

      assert_equal({ "drop rest" => 2, "rest" => 1 }, rests.to_h)
    end
  end

  def test_doctor_names_what_is_off
    out = assert_success(rbsight("doctor", env: PUBLIC)).out

    %w[sample trace memory].each { assert_includes out, "ok   #{_1} mode" }
    ["sites mode", "samples between safepoints", "attach, top and"].each { assert_includes out, "off  #{_1}" }
  end
end
