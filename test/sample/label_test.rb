# frozen_string_literal: true

require_relative "sample_case"

class LabelTest < SampleCase
  METHODS = "#{%w[a b c d].map { "def #{_1} = spin(0.03)" }.join("\n")}\n".freeze

  CHECKS = %i[labels_nest labels_stay_with_their_fiber labels_end_with_any_exit
              labels_set_before_the_start odd_values labels_follow_work a_pool_s_thread_loses_the_label].freeze

  CHECKS.product(%i[sample trace]) do |check, mode|
    tag :calls_in_progress if check.to_s.end_with?("before_the_start") && mode == :trace
    define_method(:"test_#{check}_in_#{mode}_mode") { __send__(check, mode) }
  end

  def test_a_label_without_a_recording
    value = Object.new

    assert_same value, Rbsight.label(a: 1) { value }
    assert_equal [], Rbsight.label({}) { |*arguments| arguments }
    assert_raises(ArgumentError) { Rbsight.label(a: 1) }
    assert_raises(TypeError) { Rbsight.label("a") { flunk } }
  end

  private

  def labels_nest(mode)
    profile = sampled(<<~RUBY, mode: mode)
      #{METHODS}
      Rbsight.label(job: "outer", user: 7) { a; Rbsight.label(job: :inner) { b }; c }
      d
    RUBY

    assert_equal({ "outer" => %w[a c], "inner" => %w[b] }, methods_by(profile, "job"))
    assert_equal({ "7" => %w[a b c] }, methods_by(profile, "user"))
    assert_equal %w[b], report(*%w[-f tree --label job=inner --label user=7]).scan(/Object#(.) /).flatten
    assert_equal %w[(none) inner outer], report("--by", "job").split("\n\n")[1].lines.last(3).map { _1.split.last }.sort
    assert_refused rbsight("report", "--label", "job=other"), /no label job=other; it has .*job=outer/
  end

  def labels_stay_with_their_fiber(mode)
    profile = sampled(<<~RUBY, mode: mode)
      #{METHODS}
      fiber = Fiber.new { Rbsight.label(job: "fiber") { Fiber.yield; a } }
      fiber.resume
      d
      Rbsight.label(job: "main") { fiber.resume; b; Fiber.new { c }.resume }
    RUBY

    assert_equal({ "fiber" => %w[a], "main" => %w[b c] }, methods_by(profile, "job"))
  end

  def labels_follow_work(mode)
    profile = sampled(<<~RUBY, mode: mode)
      #{METHODS}
      Rbsight.label(job: "enumerator") { Enumerator.new { _1 << a }.next }
      Rbsight.label(job: "fibers") { Fiber.new { Fiber.new { Rbsight.label(step: 1) { b } }.resume }.resume }
      Fiber.new { d }.resume
    RUBY

    assert_equal({ "enumerator" => %w[a], "fibers" => %w[b] }, methods_by(profile, "job"))
    assert_equal({ "1" => %w[b] }, methods_by(profile, "step"))
  end

  def a_pool_s_thread_loses_the_label(mode)
    skip "only the VM's own structures tell who has made a thread" unless usual_build?

    profile = sampled(<<~RUBY, mode: mode)
      #{METHODS}
      jobs, done = Queue.new, Queue.new
      run = ->(name) { (jobs << name) && done.pop }
      Rbsight.label(job: "first") { Thread.new { loop { done << send(jobs.pop) } } && run.call(:a) }
      run.call(:b)
      Rbsight.label(job: "second") do
        run.call(:b)
        thread = Thread.start { c }
        Rbsight.label(job: "third") { d; thread.join }
      end
    RUBY

    assert_equal({ "first" => %w[a], "second" => %w[c], "third" => %w[d] }, methods_by(profile, "job"))
  end

  def labels_end_with_any_exit(mode)
    out = output_of(<<~RUBY, mode: mode)
      #{METHODS}
      p((Rbsight.label(job: "raise") { a; raise "boom" } rescue $!.message)); d
      p catch(:out) { Rbsight.label(job: "throw") { b; throw :out, 1 } }; d
      p Rbsight.label(job: "break") { c; break 2 }; d
    RUBY

    assert_equal "\"boom\"\n1\n2\n", out
    assert_equal({ "raise" => %w[a], "throw" => %w[b], "break" => %w[c] }, methods_by(saved, "job"))
  end

  def labels_set_before_the_start(mode)
    assert_success ruby(<<~RUBY, "-rrbsight", "-r", SPIN)
      #{METHODS}
      Rbsight.label(job: "early") { GC.start; Rbsight.start(mode: :#{mode}); a }
      b
      Rbsight.stop.save("profile.rbsight")
    RUBY

    assert_equal({ "early" => %w[a] }, methods_by(saved, "job"))
  end

  def odd_values(mode)
    profile = sampled(<<~'RUBY', mode: mode)
      [nil, "", 1.5, "a\0b", "é" * 600, "日本".encode("Shift_JIS"), "a=b", "\e[2J\n"].each do |value|
        Rbsight.label("key" => value) { spin(0.03) }
      end
      Rbsight.label(bytes: "\xFF".b) { spin(0.03) }
    RUBY

    assert_equal ["", "1.5", "a b", "é" * 500, "日本", "a=b", "\e[2J\n"].sort, methods_by(profile, "key").keys.sort
    assert_equal [true], methods_by(profile, "bytes").keys.map(&:valid_encoding?)
    assert_includes report("--label", "key=a=b"), "Object#spin"
    refute_includes report("--by", "key"), "\e"
  end

  def methods_by(profile, key)
    json(profile, by: key)["by"].filter_map { _1["value"] }.to_h { [_1, methods_in(profile, label: { key => _1 })] }
  end
end
