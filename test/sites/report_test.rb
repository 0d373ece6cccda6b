# frozen_string_literal: true

require_relative "sites_case"

class SitesReportTest < SitesCase
  # Every call in `ran` runs, and none in `idle` does.
  ELUSIVE = <<~'RUBY'
    Pair = Struct.new(:left)
    class Box; attr_accessor :item; def one(_) = 1; private def shut = 1; define_method(:made) { |_| 1 }; end
    def ran(pair, box, block, n, text, list)
      block.call
      block.()
      block.yield
      block[]
      block === 1
      block.send(:call)
      pair.left
      pair.left = 1
      box.item
      box.item = 1
      box.item &&= 1
      case n when 1 then 1 end
      case text when "b" then 1 when "a" then 2 end
      case list; in [a, *] then a; end
      _ = "#{n} #{text} #{:a} #{box}"
      _ = [n + 1, n < 2, !n, n != 1, n.nil?, n.succ, list[0], list.size, text.empty?, -"a", "a".freeze, [n, 2].max]
      _ = [text =~ /a/, { "a" => 1 }["a"], n.zero?, n.abs, box.class, box.frozen?, Object.new, [].freeze]
      (box.absent rescue 1)
      (box.shut rescue 1)
      (box.one rescue 1)
      (box.made rescue 1)
      (box.item(1) rescue 1)
      (text.upcase!(1, 2, 3) rescue 1)
      (text.length(1) rescue 1)
      (box.send(:absent) rescue 1)
      (box.one(&n) rescue 1)
      (super rescue 1)
      -> { 1 }.call
      [1].each { n.to_s }
    ensure
      box.one(1)
    end
    def idle(box) = box.one(1)
    def through(&block) = block.call
    through {}
    ran(Pair.new, Box.new, proc {}, 1, +"a", [1])
    GC.start
  RUBY
  IDLE_LINE = ELUSIVE.lines.index { _1.start_with?("def idle") } + 1

  def test_no_call_that_ran_is_uncalled = assert_only_idle_is_uncalled
  def test_no_call_that_ran_is_uncalled_without_c_calls = assert_only_idle_is_uncalled("--no-c-calls")

  def test_no_site_is_uncalled_on_a_branchless_line_that_coverage_saw
    library = File.join(Gem::Specification.find_by_name("rexml").full_require_paths.first, "rexml")
    FileUtils.cp_r(library, path("rexml"))

    assert_equal [true, []], value_of(<<~'RUBY')
      require "coverage"
      Coverage.start(lines: true)
      $LOAD_PATH.unshift(Dir.pwd)
      profile = Rbsight.profile(mode: :sites) do
        require "rexml/document"
        document = REXML::Document.new("<?xml version='1.0'?><a x='1'><b>t &amp; u</b><!-- c --><b/></a>")
        [REXML::XPath.match(document, "//b[1]/text()"), document.write(+"", 2)]
      end
      ran = Coverage.result
      texts = Hash.new { |all, file| all[file] = File.readlines(file) }
      branching = /\b(if|unless|and|or|when|in|while|until|def|do|rescue|raise|return)\b|[?{;]|&[&.]|\|\||#/
      uncalled = profile.sites.select { _1.state == :uncalled && _1.file.start_with?("#{Dir.pwd}/rexml") }
      wrong = uncalled.select { ran.dig(_1.file, :lines, _1.line - 1)&.positive? }
      [uncalled.size > 500, wrong.grep_v(->(site) { texts[site.file][site.line - 1].match?(branching) }).map(&:to_s)]
    RUBY
  end

  def test_a_quiet_program_is_not_worth_changing
    report = prose(sites_of("10.times { _1.to_s }\nsleep 0.2"))

    assert_match(/Dispatch is not worth changing.* sites: \d+ monomorphic.*Hit rate: .*number of classes: 1: /, report)
    assert_includes report, "no site saw more."
  end

  def test_a_wasteful_program_is_worth_changing
    report = prose(sites_of("20_000.times { Object.new.extend(Comparable) }"))

    assert_match(/\. Misses and invalidations lose an estimated .*Extended an object with Comparable, 20,000 t/, report)
  end

  def test_uncalled_lists_only_the_project
    uncalled = sites_of("def idle = work").sites.select { _1.state == :uncalled }

    assert_equal [path("program.rb")], uncalled.map(&:file).uniq
  end

  def test_findings_are_ranked_with_source_cause_and_remedy
    profile = sites_of(<<~RUBY)
      #{SPEAKERS}
      def dress = Object.new.extend(Comparable)
      100_000.times { ask(ALL[_1 % 20]) }
      3.times { dress }
    RUBY
    report = prose(profile)

    assert_match(/ 1\. .*program.rb:1 \| .*`speak` missed its cache in 100,000 of 100,000 calls.*Remedy: Group/, report)
    assert_match(/program.rb:2 \| def dress.* Extended an object with Comparable, 3 times\. Stack: /, report)
    assert_match(/YJIT chains [45] classes at a site; \d sites? saw more: .*100,000 9\+ speak/, report)
  end

  def test_what_if_follows_the_real_sequence
    hits = value_of(<<~RUBY)
      #{SPEAKERS}
      require "stringio"
      def hits(order)
        list = order.map { ALL[_1] }
        profile = Rbsight.profile(mode: :sites) { list.each(&method(:ask)) }
        JSON.parse(profile.report(:json, StringIO.new).string)["dispatch"]["hits_by_cache_size"]
      end
      hits([0])
      base = hits([])
      [[1, 2] * 10, [3, 4, 5] * 10, [*6..10] * 10, [*11..19] * 10].map { |order| hits(order).map { _2 - base[_1] } }
    RUBY

    assert_equal [[0, 18, 18, 18, 18], [0, 0, 27, 27, 27], [0, 0, 0, 0, 45], [0] * 5], hits
  end

  def test_target_lists_every_site_bound_to_a_method
    sites_of(<<~RUBY)
      #{SPEAKERS}
      ALL[0].speak
      ALL[1].speak
      ALL[0].send(:speak)
      ALL.each(&:speak)
      def never(one) = one.speak
      ALL.each { ask(_1) }
    RUBY
    bound, unseen = assert_success(rbsight("report", "--target", "K0#speak")).out.split("These call")

    assert_equal([%w[1 2 4 5], %w[6]], [bound, unseen].map { _1.scan(/program\.rb:(\d+)/).flatten })
    assert_refused rbsight("report", "--target", "K0#speek"), /Did you mean K0#speak\?/
  end

  # Receivers are bounded, but a renaming needs the site whichever class came last.
  def test_target_finds_the_last_class_of_a_megamorphic_site
    profile = sites_of("#{SPEAKERS.sub("20", "200")}\nALL.each { ask(_1) }")

    assert_match(/program\.rb:1 speak/, prose(profile, target: "K199#speak"))
  end

  private

  def assert_only_idle_is_uncalled(*flags)
    uncalled = sites_of(ELUSIVE, *flags).sites.select { _1.state == :uncalled && _1.file == path("program.rb") }
    # The case/in has calls that raise when nothing matches.
    wrong = uncalled.reject { _1.line == IDLE_LINE || ELUSIVE.lines[_1.line - 1].include?("; in ") }

    assert_empty(wrong.map { "#{_1.name} in #{ELUSIVE.lines[_1.line - 1].strip}" })
    assert_match(/program\.rb:#{IDLE_LINE} +one/, assert_success(rbsight("report", "--uncalled")).out) if flags.empty?
  end
end
