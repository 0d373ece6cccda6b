# frozen_string_literal: true

require_relative "sites_case"

class SitesRecordTest < SitesCase
  def test_profile_sites_carry_the_counters
    found = sites_of("#{SPEAKERS}\n[0, 0, 1, 0].each { ask(ALL[_1]) }").sites.find { _1.name == :speak }

    assert_equal [path("program.rb"), 1, SPEAKERS.rindex("speak"), :fixed, "Object#ask", 4, 3, :polymorphic, false],
                 found.to_h.values_at(*%i[file line column kind within calls misses state called_from_c])
    assert_equal [["K0", false, "K0#speak", 3], ["K1", false, "K1#speak", 1]], found.receivers.map(&:to_a)
    assert_empty [found, *found.to_a, *found.receivers].reject(&:frozen?)
  end

  def test_targets_are_the_methods_that_ran
    profile = sites_of(<<~RUBY)
      class Base; def go = 1; def hid = 1; def method_missing(*) = 1; def each = yield; end
      class Child < Base; def go = super; def to_s = super; end
      child = Child.new
      child.go
      child.send(:hid)
      child.absent
      child.to_s
      child.each {}
    RUBY
    targets = profile.sites.select { _1.calls.positive? }.map { [_1.line, _1.name, *_1.receivers.map(&:target)] }

    assert_empty [[2, :go, "Base#go"], [2, :to_s, "Kernel#to_s"], [4, :go, "Child#go"], [5, :send, "Base#hid"],
                  [6, :absent, "Base#method_missing"]] - targets
    assert_empty(profile.sites.select { _1.within == "Base#each" })
  end

  def test_a_warm_site_shows_no_miss_and_a_pause_counts_nothing
    assert_equal [[7, 0]], value_of(<<~RUBY)
      #{SPEAKERS}
      ask(ALL[0])
      profile = Rbsight.profile(mode: :sites) do
        3.times { ask(ALL[0]) }
        Rbsight.pause
        50.times { ask(ALL[1]) }
        ask(ALL[0])
        Rbsight.resume
        4.times { ask(ALL[0]) }
      end
      profile.sites.select { _1.name == :speak }.map { [_1.calls, _1.misses] }
    RUBY
  end

  def test_singletons_are_grouped_and_not_kept_alive
    alive, receivers = value_of(<<~RUBY)
      class Guest; def greet = 1; end
      Rbsight.start(mode: :sites)
      5000.times { Guest.new.tap(&:singleton_class).greet }
      3.times { GC.start }
      alive = ObjectSpace.each_object(Guest).count
      [alive, Rbsight.stop.sites.find { _1.name == :greet }.receivers.map(&:to_a)]
    RUBY

    assert_operator alive, :<, 100
    assert_equal [["Guest", true, "Guest#greet", 5000]], receivers
  end

  def test_counts_survive_gc_stress_and_compaction
    found = site(sites_of(<<~RUBY), "speak")
      #{SPEAKERS}; GC.enable
      3.times do
        GC.stress = true
        ask(ALL[0]); ask(ALL[1])
        GC.stress = false
        GC.verify_compaction_references(toward: :empty) if GC.respond_to?(:compact)
      end
    RUBY

    assert_equal [6, 6, 2], found.values_at("calls", "misses", "classes")
    assert_equal([["K0#speak", 3], ["K1#speak", 3]], found["receivers"].map { _1.values_at("target", "calls") })
  end

  def test_labels_split_a_site
    profile = sites_of(<<~RUBY)
      #{SPEAKERS}
      Rbsight.label(job: "a") { 3.times { ask(ALL[0]) } }
      Rbsight.label(job: "b") { 5.times { ask(ALL[1]) } }
    RUBY
    labelled = JsonReport.new(assert_success(rbsight("report", "-f", "json", "--label", "job=b")).out)

    assert_equal [8, "polymorphic"], site(profile, "speak").values_at("calls", "state")
    assert_equal [5, "monomorphic"], labelled["sites"].find { _1["method"] == "speak" }.values_at("calls", "state")
    assert_match(/ 0 +1  0\.00  a\n.* 0 +1  0\.00  b\n/, assert_success(rbsight("report", "--by", "job")).out)
    assert_refused rbsight("report", "--thread", "main"), /thread/
  end

  def test_forks_and_merges_add_up
    profile = sites_of("#{SPEAKERS}\n3.times { ask(ALL[0]) }\nProcess.wait(fork { 5.times { ask(ALL[1]) } })")
    other = sites_of("#{SPEAKERS}\n10.times { ask(ALL[2]) }")

    assert_equal [8, 2], site(profile, "speak").values_at("calls", "classes")
    assert_equal [3, 1], site(profile, "speak", process: "main").values_at("calls", "classes")
    assert_equal [18, 3], site(Rbsight::Profile.merge(profile, other), "speak").values_at("calls", "classes")
  end

  def test_after_skips_the_warm_up
    profile = sites_of(<<~RUBY, "--after", "1s")
      #{SPEAKERS}
      ALL.each { ask(_1.extend(Comparable)) }
      ask(K0.new)
      sleep 1.2
      500.times { ask(K0.new) }
    RUBY

    assert_equal [500, 0, "monomorphic"], site(profile, "speak").values_at("calls", "misses", "state")
    assert_empty json(profile)["invalidations"]
  end

  def test_boot_and_harmless_calls_are_not_blamed
    write("library.rb", "class Library\n  include Comparable\n  %i[a b c].each { |n| define_method(n) { 1 } }\nend")
    report = json(sites_of(<<~RUBY))
      require_relative "library"
      def work(one) = [one.instance_eval { 1 }, one.instance_exec { 1 }, Library.include(Comparable)]
      20.times { work(Library.new) }
    RUBY

    assert_empty report["invalidations"]
    assert_operator report["dispatch"]["boot_invalidations"], :>=, 5
  end

  def test_one_line_groups_its_names
    rows = json(sites_of("def make(n) = Object.define_method(n) { 1 }\n%i[a b a].each { make(_1) }"))["invalidations"]

    assert_equal([[1, 3, { "a" => 2, "b" => 1 }]], rows.map { _1.values_at("line", "count", "names") })
    assert_includes rows.first["stack"], { "name" => "Object#make", "file" => path("program.rb"), "line" => 1 }
  end

  def test_shapes_and_too_complex_classes
    rows = json(sites_of(<<~'RUBY'))["shapes"].select { _1["file"] == path("program.rb") }
      class Some; def read = @value; end
      class Wild; def read = @value; end
      class Tidy; def read = @value; end
      def make(kind, i) = kind.new.tap { |one| ["@v#{i}", "@value"].each { one.instance_variable_set(_1, 1) } }
      all = { Some => 5, Wild => 20, Tidy => 1 }.flat_map { |kind, count| Array.new(count) { make(kind, _1) } }
      10.times { all.each { _1.read } }
    RUBY
    expected = RUBY_VERSION < "3.2" ? {} : { "Some" => false, "Wild" => true }

    assert_equal(expected, rows.to_h { _1.values_at("class", "too_complex") })
    assert_equal 5, rows.find { _1["class"] == "Some" }["shapes"] unless expected.empty?
  end

  def test_code_and_classes_die_and_their_counts_stay
    alive, calls = value_of(<<~RUBY)
      alive = ObjectSpace::WeakMap.new
      profile = Rbsight.profile(mode: :sites) do
        300.times do |i|
          klass = eval("Class.new { def outer = inner; def inner = 1 }", nil, "generated.rb", 1)
          alive[klass] = klass
          2.times { klass.new.outer }
          GC.start if i % 50 == 49
          GC.compact if i == 150 && GC.respond_to?(:compact)
        end
        GC.start
        alive = alive.keys.size
      end
      [alive, profile.sites.select { _1.name == :inner }.map { [_1.calls, _1.misses] }]
    RUBY

    assert_operator alive, :<, 20
    assert_equal [[600, 300]], calls
  end
end
