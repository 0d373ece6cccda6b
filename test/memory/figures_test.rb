# frozen_string_literal: true

require "objspace"
require_relative "memory_case"

class MemoryFiguresTest < MemoryCase
  Kept = Struct.new(:link)
  Dropped = Struct.new(:link)
  Wide = Class.new { def initialize = 20.times { instance_variable_set(:"@field#{_1}", _1) } }
  MAKERS = [-> { "s" * 5000 }, -> { Array.new(700, 0) }, -> { 7**9000 }, -> { Wide.new }, -> { Time.at(0) },
            -> { 300.times.with_object({}) { |n, hash| hash[n] = n } }].freeze

  def make_text = "t" * 1_000_000
  def make_list = Array.new(125_000, 0)
  def share(text, list) = [text.dup, text.match(/t/), list.dup]

  def test_bytes_are_those_of_memsize_of
    MAKERS.each(&:call)
    MAKERS.each do |maker|
      made = nil
      recording = profile { made = maker.call }

      assert_equal ObjectSpace.memsize_of(made), by(:class, recording, "retained_bytes").fetch(made.class.name)
    end
  end

  def test_an_object_that_dies_has_its_last_size
    size = nil
    recording = profile do
      50.times { size = ObjectSpace.memsize_of(Array.new(10, 0).fill(0, 0, 2000)) }
      GC.start
    end

    assert_equal 50 * size, by(:class, recording, "bytes").fetch("Array")
    assert_equal [50, 0], objects_of(Array, recording)
  end

  tag :gc_marks
  def test_shared_contents_belong_to_the_line_that_made_them
    [-> {}, -> { 4.times { GC.start } }].product([true, false]) do |age, keep|
      kept = nil
      report = json(profile do
        kept = [make_text, make_list].tap { age.call }
        kept << share(*kept)
        kept = nil unless keep
        GC.start
      end)

      %w[make_text make_list].each { assert_in_epsilon 1e6, report.figure("#{self.class}##{_1}", "total_bytes"), 0.01 }
      assert_operator report.figure("#{self.class}#share", "total_bytes"), :<, 2000
    end
  end

  def test_what_is_retained_is_what_can_be_reached_whether_or_not_a_gc_has_run
    [-> {}, -> { 4.times { GC.start(full_mark: false) } }, -> { GC.start }].each do |collect|
      chain = nil
      recording = profile do
        doomed = Array.new(300) { Dropped.new.tap { |cycle| cycle.link = cycle } }
        200.times { chain = Kept.new(chain) }
        collect.call
        doomed.clear
      end

      assert_equal [[200, 200], [300, 0]], [objects_of(Kept, recording), objects_of(Dropped, recording)]
    end
  end

  def test_objects_from_before_the_recording_and_from_its_pauses_are_left_out
    kept = [Kept.new]
    recording = profile do
      kept << Kept.new << Dropped.new
      Rbsight.pause
      kept[-1] = Kept.new
      GC.start
      Rbsight.resume
    end

    assert_equal [[1, 1], [1, 0]], [objects_of(Kept, recording), objects_of(Dropped, recording)]
  end

  def test_an_idle_block_allocates_nothing
    assert_equal [0, 0, 0, 0], json(profile { nil }).fields.values_at(*AMOUNTS.map { "total_#{_1}" })
  end

  def test_labels_and_threads_split_the_objects_and_cost_none
    labels = [{ job: "a" }, { job: "b" }]
    recording = profile do
      Rbsight.label(labels[0]) { 3.times { Kept.new } }
      Thread.new { Rbsight.label(labels[1]) { 5.times { Kept.new } } }.tap { _1.name = "worker" }.join
      Fiber.new { Kept.new }.resume
    end

    assert_equal({ "a" => 3, "b" => 5, nil => 1 }, by(:job, recording, class_name: Kept))
    assert_equal({ "main" => 4, "worker" => 5 }, by(:thread, recording, class_name: Kept))
    assert_equal({ Kept.name => 3 }, by(:class, recording, label: labels[0]))
    assert_equal [0, 0], objects_of(String, recording)
  end

  def test_classes_have_the_names_that_they_end_with
    recording = recorded(<<~RUBY)
      late, never = Array.new(2) { Class.new }
      [late, late, never].each(&:new)
      single = late.new
      def single.own = clone
      single.own
      GC.start
      Late = late
    RUBY

    assert_equal [4, 1], by(:class, recording).values_at("Late", "(anonymous class)")
  end

  tag :gc_marks
  def test_compiled_code_and_captured_variables_have_bytes_but_are_no_objects
    recording = recorded(<<~'RUBY')
      def close_over(a, b = a, c = a) = -> { a + b + c }
      KEPT = Array.new(100) { close_over(_1) }
      100.times { |n| eval("def made#{n} = #{Array.new(50) { "a#{_1}" }.join(" + ")}") }
      ["def (", "class Bad; yield; end"].each do |bad|
        eval(bad)
      rescue SyntaxError
        GC.start
      end
    RUBY
    code, variables = by(:class, recording, "retained_bytes").values_at("(compiled code)", "(captured variables)")

    assert_operator code, :>, 100 * 1000
    assert_operator variables, :>, 100 * 40
    assert_empty by(:class, recording).keys.grep(/\A\(c/) + by(:class, recording, "retained_objects").keys.grep(/\A\(c/)
  end

  # Sampling in step with the loop would find only one of the two classes. The margins are six standard deviations.
  def test_sampling_is_scaled_and_unbiased
    kept = []
    recording = profile(every: 10) do
      20_000.times do
        kept << Kept.new
        9.times { Dropped.new }
      end
    end
    allocated, retained = objects_of(Kept, recording)

    assert_in_delta 20_000, allocated, 6 * Math.sqrt(20_000 * 9)
    assert_in_delta 180_000, objects_of(Dropped, recording).first, 6 * Math.sqrt(180_000 * 9)
    assert_equal [allocated, 0], [retained, allocated % 10]
    assert_equal allocated * ObjectSpace.memsize_of(kept.last), by(:class, recording, "bytes").fetch(Kept.name)
    assert_match(/^About .*^These are estimates, from 1 in 10 objects/m, text(recording, :flat))
  end

  def test_paths_past_the_node_limit_are_still_counted
    dive = ->(depth) { depth.zero? ? Kept.new : dive.call(depth - 1) }
    recording = profile(max_nodes: 200) { 300.times(&dive) }

    assert_equal 300, objects_of(Kept, recording).first
    assert_equal json(recording).figure("(truncated)", "self_allocations"), recording.losses.fetch("truncated_objects")
  end
end
