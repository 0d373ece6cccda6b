# frozen_string_literal: true

require_relative "counts_case"

# The oracle is the tracer. RANDOM_PROGRAMS=1000 tries more seeds.
class CountsPropertyTest < CountsCase
  SEEDS = 1..Integer(ENV.fetch("RANDOM_PROGRAMS", "15"))

  on_each_tier(:counts_agree_with_a_trace) { assert_agreement(_1) }
  tag :public_api
  def test_counts_agree_on_the_public_api = assert_agreement([], env: { "RBSIGHT_PUBLIC_API" => "1" })

  def test_counts_agree_on_rdoc
    program = write("program.rb", <<~'RUBY')
      require "rdoc"
      RDoc::Markdown.parse("# Title\n\n* a *list*\n* of `code`\n\n> and [a link](a.md)\n").accept(RDoc::Markup::ToRdoc.new)
    RUBY
    traced, counted = [%w[--mode trace], %w[--calls]].map do |flags|
      assert_success rbsight("record", "-q", *flags, "--", *Workspace::RUBY, program)
      methods = json(saved).functions.select { _1["name"].start_with?("RDoc::") && _1["kind"] == "ruby" }
      methods.to_h { [_1.values_at("name", "line"), _1["calls"]] }.compact
    end

    assert_operator counted.size, :>, 100
    assert_equal traced, counted
  end

  def test_counts_agree_when_a_hook_takes_them
    assert_agreement(["-r", write("refuse.rb", <<~RUBY)])
      require "rbsight"
      Rbsight.const_get(:Recording)::Support.define_singleton_method(:probe_fault) { "a test says so" }
    RUBY

    assert_match(/A hook counted the calls/, text(saved("1.counted"), :flat))
  end

  private

  # Each program has run before, so the JIT has compiled it. Tracing comes last, since it turns the JIT off.
  def assert_agreement(flags, env: {})
    assert_success ruby(<<~RUBY, *flags, "-W0", "-I", File.expand_path("../support", __dir__), env:)
      %w[rbsight random_program].each { require _1 }
      programs = (#{SEEDS}).to_h do |seed|
        [seed, Object.const_set("Program\#{seed}", Class.new { class_eval(RandomProgram.new(seed).source) }).new]
      end
      programs.each_value(&:main)
      programs.each { |seed, program| Rbsight.profile(calls: true) { program.main }.save("\#{seed}.counted") }
      programs.each { |seed, program| Rbsight.profile(mode: :trace) { program.main }.save("\#{seed}.traced") }
    RUBY
    whole = usual_build? && env.empty?
    calls = SEEDS.sum do |seed|
      traced, counted = %w[traced counted].map { own_paths(saved("#{seed}.#{_1}"), seed, whole:) }

      assert_equal whole ? traced : traced.slice(*counted.keys), counted, "seed #{seed}"
      counted.values.sum
    end
    assert_operator calls, :>, 50 * SEEDS.size
  end

  # In the stacks of the public API a block looks like its method, and the body of define_method like a block. So only
  # the sums by method can agree.
  def own_paths(profile, seed, whole:)
    method = /\AProgram#{seed}#(?!value)/
    by_path(profile).each_with_object(Hash.new(0)) do |(path, calls), sums|
      names = path.split(" > ")
      sums[whole ? names.grep(method).join(" > ") : names.last] += calls if calls.positive? && method.match?(names.last)
    end
  end
end
