# frozen_string_literal: true

require_relative "native_case"

class NativeFramesTest < NativeCase
  CALLBACK = <<~RUBY
    def inner = Split.run(20_000)
    def outer = Split.call_back { inner }
    require SPLIT
    during(Float(ENV.fetch("SECONDS", 0.15))) { outer }
  RUBY
  WOVEN = ["Object#outer", "Split.call_back", "call_back", "call_block", "block in Object#outer", "Object#inner",
           "Split.run", "split", "both", "heavy"].freeze

  def test_a_library_loaded_later_gets_its_split_and_its_place_among_rubys_frames
    profile = native(CALLBACK, env: { "SECONDS" => "1" })
    report = json(profile)

    assert_split report
    assert_equal ["native", "split.so"], report.function("heavy").values_at("kind", "library")
    assert_in_delta 1, share_through(profile, WOVEN), 0.001
    assert_rooted profile
  end

  def test_likewise_through_yjit_code = assert_woven(ruby_flags: yjit)
  def test_likewise_through_zjit_code = assert_woven(ruby_flags: zjit)

  def test_plumbing_is_folded_unless_asked_for
    profile = native(CALLBACK)
    folded, whole = [false, true].map { json(profile, vm_frames: _1) }

    assert_empty folded.names.grep(/vm_exec|\A(main|rb_yield|_start)\z/)
    assert_in_delta 1, share_through(profile, ["call_block", "block in Object#outer", "heavy"], vm_frames: true), 0.001
    assert_includes whole.names, "vm_exec_core"
    assert_equal(*[folded, whole].map { |report| report.functions.sum { _1["self_ns"] } })
    assert_equal(*[folded, whole].map { _1.figure("Object#outer", "total_ns") })
  end

  def test_on_the_stacks_of_fibers_and_threads
    profile = native(<<~RUBY)
      require SPLIT
      def in_fiber = Split.run(20_000)
      fiber = Fiber.new { loop { Split.call_back { in_fiber }; Fiber.yield } }
      during(0.1) { fiber.resume }
      Thread.new { during(0.1) { Split.foreign(20_000) } }.join
    RUBY

    assert_in_delta 1, share_through(profile, %w[call_block Object#in_fiber Split.run both heavy]), 0.001
    assert_in_delta 1, share_through(profile, ["Split.foreign", "foreign", "shapes::Circle::area(long)"]), 0.001
    assert_includes json(profile).names, "<Circle as Shape>::area"
    assert_rooted profile
  end

  # On one processor the sampler never finds the thread on it.
  def test_in_c_code_that_runs_without_the_gvl
    source = program("require SPLIT\nThread.new { during(0.4) { Split.run_without_gvl(3_000_000) } }.join")
    processor = File.read("/proc/self/status")[/^Cpus_allowed_list:\s*(\d+)/, 1]
    assert_success rbsight("record", "-q", *FLAGS, "--", "taskset", "-c", processor, *Workspace::BARE_RUBY, "-r", SPIN,
                           write("program.rb", source))
    profile = saved
    tiers = json(profile, focus: "run_without_gvl")["tiers"]

    assert_in_delta 1, share_through(profile, %w[Split.run_without_gvl split_without_gvl both heavy]), 0.001
    assert_operator tiers["extension_ns"], :>, tiers.values.sum * 0.9
  end

  def test_inside_a_collection_even_one_that_compacts
    profile = native("HEAP = Array.new(200_000) { _1.to_s }\ndef collect = GC.compact\nduring(0.3) { collect }")
    in_gc = paths(profile, state: :gc, focus: "Object#collect")
    deeper = in_gc.reject { |path, _| path.last.start_with?("(GC") }

    assert_operator deeper.values.sum * 2, :>, in_gc.values.sum
    assert_equal [1], deeper.keys.map { _1.grep(/\A\(GC /).size }.uniq
  end

  def test_a_stack_too_deep_to_unwind_keeps_its_ruby_frames
    profile = native(<<~RUBY, env: { "RUBY_THREAD_VM_STACK_SIZE" => "8000000" })
      require SPLIT
      def down(depth) = depth.zero? ? during(0.1) { Split.run(20_000) } : Split.call_back { down(depth - 1) }
      down(3500)
    RUBY
    deepest = paths(profile).keys.select { _1.last == "heavy" }

    assert_predicate profile.losses.fetch("cut_native_stacks"), :positive?
    assert_equal [3501], deepest.map { _1.count("Object#down") }.uniq
    assert_equal [["Object#down", "Object#during", "block in Object#down", "Split.run", "split", "both", "heavy"]],
                 deepest.map { _1.last(7) }.uniq
  end

  def test_native_frames_need_signals_and_sample_mode
    assert_refused record("", "--native", "--no-signals", mode: :sample), /without signals/, status: 2
    assert_refused record("", "--native", mode: :trace), /native applies to sample mode/, status: 2
  end

  private

  def assert_woven(**options)
    profile = native(CALLBACK, **options)

    assert_in_delta 1, share_through(profile, WOVEN), 0.001
    assert_includes json(profile, vm_frames: true).names, "(JIT code)"
    assert_rooted profile
  end
end
