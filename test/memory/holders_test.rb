# frozen_string_literal: true

require_relative "memory_case"

class MemoryHoldersTest < MemoryCase
  MB = 1_000_000
  # Each of its nodes refers to others at random, and to some more through weak references.
  GRAPH = <<~RUBY
    require "json"
    require "objspace"
    require "rbsight"
    def build(random)
      nodes = Array.new(40) { |i| Object.const_set("Node\#{i}", Class.new { attr_accessor :links, :load }).new }
      edges = nodes.each_index.map { |i| [*(i + 1 if i < 39), *(random.rand(40) if random.rand < 0.3)] }
      nodes.zip(edges) { |node, to| node.links = nodes.values_at(*to); node.load = "x" * 1_000_000 }
      nodes.each { WEAK[_1] = nodes.sample(random:) }
      $first = nodes.first
      edges
    end
    WEAK = ObjectSpace::WeakMap.new
    Rbsight.start(mode: :memory)
    puts JSON.generate(Thread.new { build(Random.new(Integer(ARGV[0]))) }.value)
    GC.respond_to?(:compact) ? GC.compact : GC.start
    Rbsight.stop.save("profile.rbsight")
  RUBY

  def holders(profile, **options) = json(profile, **options)["holders"]
  def large(profile) = holders(profile).select { _1["retained_bytes"] >= MB }.to_h { [_1["path"], _1] }

  # `before` runs before the recording, and `during` in it.
  def around(before, during = "", options = "")
    assert_success ruby(<<~RUBY, "-w", "-rrbsight")
      #{before}
      Rbsight.profile(mode: :memory#{options}) { #{during}; nil }.save("profile.rbsight")
    RUBY
    saved
  end

  def freed_without(edges, removed)
    reached = [0] - [removed]
    reached.each { |node| reached.concat(edges[node].uniq - reached - [removed]) }
    edges.size - reached.size
  end

  def test_retained_sizes_are_what_removing_an_object_would_free
    3.times do |seed|
      edges = JSON.parse(assert_success(workspace.ruby("-I#{Workspace::ROOT}/lib", write("graph.rb", GRAPH),
                                                       seed.to_s)).out)
      found = saved.tables.holders.select { _1.class_name.match?(/\ANode\d+\z/) }

      assert_operator found.size, :>, 10
      found.each do |row|
        assert_equal freed_without(edges, row.class_name[/\d+/].to_i), row.retained_bytes / MB, "#{seed} #{row}"
      end
    end
  end

  tag :usual_build
  def test_paths_are_in_the_programs_own_words
    profile = around(<<~RUBY)
      def big = "x" * 1_100_000
      Pair = Struct.new(:left)
      class Bus
        @listeners = { changed: [] }
        @@spare = big
        PAIR = Pair.new(big)
        private_constant :PAIR
        def self.on(&block) = @listeners[:changed] << block
      end
      def watch(user) = Bus.on { user }
      3.times { watch(big) }
      $keys = { big.freeze => 1 }
      Thread.current[:local] = big
      Thread.current.thread_variable_set(:variable, big)
      def hold(mine) = [sleep, mine]
      waiter = Thread.new { hold(big) }
      Thread.pass until waiter.stop?
    RUBY

    assert_equal [["$keys", "Hash key"], %w[Bus @@spare], %w[Bus::PAIR left], %w[Thread mine],
                  ["Bus", "@listeners", "Hash value", "Array element", "block at program.rb:10", "user"],
                  ["Thread", "Thread.current[:local]"], ["Thread", "thread variable :variable"]].sort,
                 large(profile).keys.map { |path| path.map { _1.sub(%r{ at .*/}, " at ") } }.sort
  end

  def test_a_linked_list_is_one_step
    profile = around("Node = Struct.new(:next)\nLIST = 100_000.times.reduce(nil) { |rest, _| Node.new(rest) }")

    assert_equal({ %w[LIST next] => 100_000 }, large(profile).transform_values { _1["retained_objects"] })
    assert_includes text(profile, :holders), "LIST → next (99,999 Node, a chain)"
  end

  def test_shared_objects_name_both_holders
    profile = around("$a = Array.new(20) { 'x' * 100_000 }\n$b = $a.reverse")
    path, holder = large(profile).first

    assert_equal [1, true, %w[$a $b]], [large(profile).size, holder["shared"], [path[0], holder["shared_with"][0]].sort]
    assert_match(/shared with \$[ab] \(Array\)/, text(profile, :holders))
  end

  tag :gc_marks
  def test_older_containers_count_by_what_they_have_grown
    before = "LOG = +''; IDS = [*1..500_000]; STILL = 'x' * 3_000_000; COPIED = 'y' * 3_000_000"
    during = "GC.compact if GC.respond_to?(:compact); 30.times { LOG << 'z' * 100_000 }; $copy = COPIED.dup; " \
             "IDS.concat([*1..1_500_000])"
    ["", ", every: 1000"].each do |every|
      profile = around(before, during, every)
      grown = large(profile).to_h { |path, holder| [path.first, holder["grown_bytes"]] }
      sizes = large(profile).transform_keys(&:first).transform_values { _1["retained_bytes"] }

      assert_equal [sizes["LOG"], 0], grown.values_at("LOG", "STILL")
      assert_in_delta sizes["IDS"] - (4 * MB), grown["IDS"], MB
      assert_in_delta grown["LOG"] + grown["IDS"], holders(profile).sum { _1["grown_bytes"] }, MB / 2
      assert_match(/The holder that grew most, by [\d.]+ MB: IDS/, text(profile, :flat, measure: :retained_bytes))
    end
  end

  def test_a_holder_has_the_lines_that_made_its_objects_and_the_heap_its_size
    profile = around("KEPT = []\ndef make = 'x' * 100_000", "50.times { KEPT << make }")
    size = json(profile)["process_size"]

    assert_equal([2], large(profile).fetch(["KEPT", "Array element"])["lines"].map { _1["line"] })
    assert_in_delta 5 * MB, size["end"]["live_bytes"] - size["start"]["live_bytes"], MB / 5
  end

  def test_no_value_is_kept_and_none_of_the_programs_code_runs
    profile = around(<<~RUBY, "$armed = true")
      autoload :Later, "missing"
      OLD = 1
      Object.deprecate_constant :OLD
      class Key
        def self.name = abort("name")
        def hash = $armed ? abort("hash") : 1
        def eql?(_) = $armed ? abort("eql?") : false
      end
      class Thread; def keys = abort("keys"); end
      Thread.current[:any] = $unset
      TABLE = { Key.new => 1, Key.new => 2, "sec" + "ret" => ("sec" + "ret") * 500_000, ("sec" + "ret2").to_sym => "x" * 99_999 }
    RUBY

    assert_equal "TABLE", large(profile).keys.first.first
    refute_includes profile.tables.holders.inspect, "secret"
  end

  def test_processes_add_up_and_periods_do_not
    one, other = Array.new(2) { around("KEPT = 'x' * 2_000_000") }
    bytes = ->(*parts) { large(Rbsight::Profile.merge(parts)).fetch(["KEPT"])["retained_bytes"] / MB }

    assert_equal [4, 2], [bytes.call(one, other), bytes.call(one, one)]
  end

  def test_diff_says_which_holder_grew
    { "a" => 10, "b" => 30 }.each do |name, count|
      around("SAME = 'x' * 2_000_000\nKEPT = []", "#{count}.times { KEPT << 'x' * 100_000 }").save(path(name))
    end
    rows = JSON.parse(rbsight("diff", "a", "b", "-f", "json").out)["holders"]

    assert_equal([[["KEPT", "Array element"], 2]], rows.map { [_1["path"], _1["retained_bytes"]["change"] / MB] })
    assert_match(/Holders that grew:\n.*\n.*\+2.00 MB +KEPT/, rbsight("diff", "a", "b").out)
  end

  def test_a_profile_without_holders_says_why
    old = Rbsight::Profile.load(File.join(Workspace::ROOT, "test/fixtures/v1-memory.rbsight"))

    assert_includes text(old, :holders), "This profile has no holders"
    assert_equal([[], nil], json(old).then { [_1["holders"], _1["process_size"]] })
  end
end
