# frozen_string_literal: true

require_relative "../test_helper"

# Other people's test suites give the same results under every recorder.
class GemsCheck < TestCase
  MODES = { sample: [], native: %w[--native], trace: %w[--mode trace], sites: %w[--mode sites],
            memory: %w[--mode memory] }.freeze
  LOAD_ALL = "Dir[ARGV.shift].each { require File.expand_path(_1) }"
  MINITEST = ["-Ilib", "-Itest", "-e", "gem 'minitest', '5.27.0'; #{LOAD_ALL}", "--"].freeze
  SUITES = {
    "minitest" => ["5.27.0", *MINITEST, "test/minitest/test_*.rb", "--seed", "1", "--verbose"],
    "builder" => ["3.3.0", *MINITEST, "test/test_*.rb", "--seed", "1", "--verbose"],
    "diff-lcs" => ["1.6.2", "-Ilib", "-rrspec/autorun", "-e", "", "--", "spec", "--seed", "1", "--format", "d",
                   "--example-matches", "\\A(?!bin/ldiff)"] # those start a hundred more Rubies
  }.freeze

  SUITES.each do |name, (version, *arguments)|
    define_method(:"test_#{name}") do
      folder = Dir["#{Workspace::ROOT}/vendor/hardening/*/#{RbConfig::CONFIG["ruby_version"]}/gems/#{name}-#{version}"]
      FileUtils.cp_r(folder.fetch(0), path("gem"))
      plain = results(workspace.run(*Workspace::RUBY, *arguments, chdir: path("gem")))

      assert_operator plain.size, :>, 150
      MODES.each { |mode, flags| assert_equal plain, recorded(flags, arguments), "#{name} in #{mode} mode" }
    end
  end

  private

  def recorded(flags, arguments)
    result = rbsight("record", "-q", *flags, "-o", path("profile.rbsight"), "--", *Workspace::RUBY, *arguments,
                     chdir: path("gem"))

    assert_predicate saved.node_count, :positive?
    results(result)
  end

  # Parallel tests print in any order, even within a line, and all print their times.
  def results(result)
    [result.status, *result.out.gsub(/^Finished in .*|[\d.]+ s = |0x\h+/, "").split.sort]
  end
end
