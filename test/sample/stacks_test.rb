# frozen_string_literal: true

require_relative "sample_case"

class SampleStacksTest < SampleCase
  # Each call of `probe` prints Ruby's own view of the stack, and then stays long enough to be sampled.
  SHAPES = <<~RUBY
    def probe
      puts caller_locations(0).map { |at| "\#{at.base_label}:\#{at.lineno}" }.reverse.join(" ")
      spin(0.03)
    end
    def in_blocks
      [1].each do
        { a: 1 }.each_pair do
          probe
        end
      end
    end
    def through_c
      "a".gsub(/a/) { [1].sort_by { probe } }
    end
    def in_rescue
      raise "x"
    rescue
      probe
    end
    def in_ensure
      raise "x"
    ensure
      probe
    end
    in_blocks
    through_c
    in_rescue
    in_ensure rescue nil
    Fiber.new { in_blocks }.resume
    Thread.new { through_c }.join
    Enumerator.new { |out| out << probe }.next
  RUBY
  DIVE = "def dive(depth) = depth == 1 ? spin : dive(depth - 1)\n"

  tag :real_frames
  def test_stacks_agree_with_caller_locations
    expected = output_of(SHAPES).lines.map { |line| line.split.map { _1.split(/:(?=\d+\z)/) } }
    found = stacks_to("Object#probe")

    assert_equal 7, expected.size
    assert_equal outlines(expected), outlines(found)
    assert_equal expected.map { _1[-2].last.to_i }.uniq.sort, found.map { _1[-2].last }.uniq.sort
  end

  def test_ten_thousand_frames_are_whole
    sampled("#{DIVE}dive(10_000)", env: { "RUBY_THREAD_VM_STACK_SIZE" => "8000000" })
    stacks = stacks_to("Object#spin").map { _1.map(&:first).tally }

    assert_equal [{ "<main>" => 1, "dive" => 10_000, "spin" => 1 }], stacks.uniq
    refute_includes json(saved).names, "(stack cut)"
  end

  def test_a_deeper_stack_keeps_its_top_and_marks_the_cut
    profile = sampled("#{DIVE}dive(30_000)", env: { "RUBY_THREAD_VM_STACK_SIZE" => "16000000" })

    assert_at_least 25, total(profile, "Object#spin", focus: /stack cut/)
    assert_includes 19_000..20_000, stacks_to("Object#spin").map(&:size).max
  end

  def test_max_nodes_bounds_the_tree_and_keeps_the_time
    profile = sampled("#{DIVE}dive(500)", "--max-nodes", "100")

    assert_operator profile.node_count, :<=, 200
    assert_at_least 25, total(profile, "(truncated)")
    refute_empty profile.losses
  end

  def test_text_reports_and_stack_filters
    profile = sampled("def first = spin\ndef second = spin\nfirst\nsecond")

    %w[flat graph tree].each { assert_match(/Object#first +program\.rb:1/, report("-f", _1, "--limit", "0")) }
    assert_equal %w[first], methods_in(profile, focus: /first/)
    assert_equal %w[second], methods_in(profile, ignore: /first/)
    assert_equal(total(profile, "Object#spin"), [/first/, /second/].sum { total(profile, "Object#spin", focus: _1) })
  end

  def test_merging_adds_up
    profiles = %w[a b].map do |name|
      output_of("def #{name} = spin\n#{name}", "-o", "#{name}.rbsight", name: "#{name}.rb")
      saved("#{name}.rbsight")
    end
    assert_success rbsight("merge", "-o", "profile.rbsight", "a.rbsight", "b.rbsight")

    assert_equal profiles.sum { total(_1, "Object#spin") }, total(saved, "Object#spin")
    assert_equal profiles.sum { json(_1)["samples"] }, json(saved)["samples"]
    assert_equal profiles.sum { span_count(_1) }, span_count(saved)
    assert_equal %w[b], methods_in(saved, process: json(profiles.last)["processes"].first["pid"])
    %w[a b].each { assert_includes report("-f", "annotate", "--focus", "Object##{_1}"), "def #{_1} = spin" }
  end

  def test_a_forked_child_has_only_its_own_samples
    pid = output_of(<<~RUBY).to_i
      def before = spin
      def child = spin
      def after = spin
      before
      p Process.wait(fork { child })
      after
    RUBY

    assert_equal([%w[after before], %w[child]], ["main", pid].map { methods_in(saved, process: _1) })
  end

  tag :calls_in_progress
  def test_nothing_is_sampled_while_paused
    profile = sampled(<<~RUBY)
      def before = spin
      def hidden = (spin; sleep 0.05)
      def after = spin
      before; Rbsight.pause; hidden; Rbsight.resume; after
    RUBY

    assert_equal %w[after before], methods_in(profile)
  end

  private

  # A clause is part of its method, where Ruby may show a frame for each.
  def outlines(stacks) = stacks.map { _1.map(&:first).chunk(&:itself).map(&:first) }.uniq.sort
  def span_count(profile) = json(profile, timeline: true)["timeline"]["spans"].size

  # The stacks that end in this function, as [name without its owner, line] from the root. Pseudo frames are left out.
  def stacks_to(name)
    tables = saved.tables
    parents = tables.parents.to_a
    names = tables.functions_of_stacks.to_a.map { tables.functions[_1].name }
    lines = tables.frames["line"].take(tables.stacks["frame"]).to_a
    names.each_index.select { names[_1] == name }.map do |leaf|
      ids = Enumerator.produce(leaf) { parents[_1] }.take_while { _1 >= 0 }.reverse
      ids.reject { names[_1].start_with?("(") }.map { [names[_1][/[^ #.]+\z/], lines[_1]] }
    end
  end
end
