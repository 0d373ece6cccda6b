# frozen_string_literal: true

require_relative "../test_helper"

# RANDOM_PROGRAMS=1000 tries more seeds.
class TracePropertyTest < TestCase
  SEEDS = 1..Integer(ENV.fetch("RANDOM_PROGRAMS", "40"))

  def test_counts_agree_with_a_naive_counter = assert_agreement(c_calls: true)
  def test_counts_agree_without_c_calls = assert_agreement(c_calls: false)
  tag :public_api
  def test_counts_agree_on_the_public_api = assert_agreement(c_calls: true, env: { "RBSIGHT_PUBLIC_API" => "1" })

  private

  def assert_agreement(c_calls:, env: {})
    assert_success ruby(<<~RUBY, "-W0", "-I", File.expand_path("../support", __dir__), env: env)
      %w[json rbsight naive_counter random_program].each { require _1 }
      (#{SEEDS}).each do |seed|
        program = Object.const_set("Program\#{seed}", Class.new { class_eval(RandomProgram.new(seed).source) }).new
        Rbsight.profile(mode: :trace, c_calls: #{c_calls}) { program.main }.save("\#{seed}.rbsight")
        File.write("\#{seed}.json", JSON.generate(NaiveCounter.count(c_calls: #{c_calls}) { program.main }))
      end
    RUBY
    calls = SEEDS.sum { assert_seed(_1) }

    assert_operator calls, :>, 100 * SEEDS.size
  end

  def assert_seed(seed)
    naive = JSON.parse(File.read(path("#{seed}.json")))
    profile = saved("#{seed}.rbsight")
    traced = by_path(profile).select { |key, calls| key.include?(" > ") && calls.positive? }

    assert_equal [[], []], [(naive.to_a - traced.to_a).first(3), (traced.to_a - naive.to_a).first(3)], "seed #{seed}"
    assert_calls naive.each_with_object(Hash.new(0)) { |(key, n), sums| sums[key.split(" > ").last] += n }, profile
    naive.values.sum
  end
end
