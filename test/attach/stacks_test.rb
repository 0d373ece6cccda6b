# frozen_string_literal: true

require_relative "outside_case"

# The stacks that are read from outside, against Ruby's own backtraces and the sampler inside the process.
class StacksTest < OutsideCase
  NAMES = {
    "blocks" => ["block in Shop::Order#total", "Shop::Order#total", "Shop::Taxed#total", "Shop::Order.build"],
    "alias" => ["Shop::Order#original"], "defined" => ["block in Shop::Order#defined", "Shop::Order#defined"],
    "missing" => ["Shop::Order#method_missing"], "svar" => ["block in Shop::Order#matched"],
    "singleton" => ["#<Shop::Order>.alone"], "main object" => ["main.only_main"], "unicode" => ["Object#größe"],
    "anonymous" => ["(anonymous class)#run"], "under anonymous" => ["(anonymous)::Inner#run"],
    "class body" => ["<class:Slow>"], "C block" => ["Array#each", "Enumerable#each_with_index"]
  }.freeze

  for_each_ruby(:test_lines_are_those_of_backtraces) do |ruby|
    threads = dump_at_rest(target(program("frames"), ruby:).pid)["threads"].to_h { [_1["name"], _1] }

    Marshal.load(File.binread(path("backtraces.dump"))).each do |name, locations| # rubocop:disable Security/MarshalLoad
      # A backtrace gives a C method its caller's place, and a rescue clause a frame of its own.
      expected = locations.map { _1.drop(1) }.reject { _1.first.start_with?("<internal:") }
      expected.delete_at(2) if name == "rescue" && expected.size > 4
      read = threads.fetch(name)["stack"].map { _1.values_at("file", "line") }.select { _1.first&.match?(/\A[^<]/) }

      assert_equal expected.chunk(&:itself).map(&:first), read.chunk(&:itself).map(&:first), name
      assert_equal 2001, functions(threads[name]).count("Object#deep") if name == "deep"
    end
    NAMES.each { |name, expected| assert_empty expected - functions(threads.fetch(name)), name }
  end

  def test_paths_are_those_of_the_sampler_inside
    inside = target("-I", Workspace::LIB, "-rrbsight/agent", program("frames"))
    paths = [[], ["--no-agent"]].map do |flags|
      assert_success rbsight("attach", inside.pid.to_s, "-d", "200ms", *flags)
      tables = saved.tables
      assert_equal flags.any?, tables.processes.first.details.key?("outside")
      by_path(saved, "time").select { |path, time| time.positive? && path.end_with?("#sleep") }.keys.sort
    end

    assert_operator paths.first.size, :>=, 17
    assert_equal(*paths)
  end

  def test_this_process_reads_itself
    vm = Attach::RubyProcess.open(Process.pid).vm
    document, expected = vm.dump, caller_locations(0) # rubocop:disable Style/ParallelAssignment -- both on one line
    stack = document["threads"].find { _1["holds_gvl"] }["stack"].each_slice(2).to_a.reverse
    lines = stack.filter_map { |id, line| line if document["functions"][id]["file"]&.start_with?("/") }

    assert_equal "Rbsight::Native::RemoteVM#dump", document["functions"][stack.dig(0, 0)]["name"]
    assert_equal expected.reject { _1.path.start_with?("<") }.map(&:lineno).chunk(&:itself).map(&:first),
                 lines.chunk(&:itself).map(&:first)
  end

  for_each_ruby(:test_torn_reads_are_not_shown) do |ruby|
    [{}, { "RUBY_YJIT_ENABLE" => "1" }].each do |env|
      busy = target(program("short_calls"), ruby:, env:)
      samples = samples_by_path(Attach::RubyProcess.open(busy.pid).vm, 5000)
      busy.signal(:KILL)
      false_paths = samples.reject do |path, _|
        path.match?(/\A<main>(?: Object#work(?: Object#(\w+t)(?: Object#\1_leaf)?)?| .*(?:IO|Kernel)#.*)?\z/)
      end

      # Two copies can agree by chance.
      assert_operator false_paths.values.sum, :<, 50, false_paths
    end
  end

  private

  def samples_by_path(remote, count)
    remote.prepare(false, 1, 1000, 0)
    count.times { remote.sample(_1 + 1) }
    document = remote.take
    names = document["frames"]["function"].to_a.map { document["functions"][_1]["name"] }
    paths = []
    document["stacks"].values_at("parent", "frame").map(&:to_a).transpose.each do |parent, frame|
      paths << [*(paths[parent] unless parent.negative?), names[frame]].join(" ")
    end
    document["measurements"].values_at("stack", "samples").map(&:to_a).transpose
                            .each_with_object(Hash.new(0)) { |(stack, samples), sums| sums[paths[stack]] += samples }
  end
end
