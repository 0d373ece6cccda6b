# frozen_string_literal: true

require "minitest/autorun"
require "rubygems/package"
require_relative "sandbox"

class InstalledGemTest < Minitest::Test
  # Installing compiles the extension, so the tests share one installation.
  def self.sandbox
    @sandbox ||= Sandbox.new.tap do |sandbox|
      sandbox.run(sandbox.tool("gem"), "build", "rbsight.gemspec", "-o", sandbox.path("rbsight.gem"),
                  chdir: Sandbox::ROOT)
      sandbox.install(sandbox.path("rbsight.gem"))
    end
  end

  def test_the_gem_holds_sources_and_nothing_built
    files = Gem::Package.new(sandbox.path("rbsight.gem")).contents

    assert_empty %w[LICENSE README.md exe/rbsight ext/rbsight/extconf.rb lib/rbsight.rb] - files
    assert_empty files.grep(%r{\.(so|bundle|o)\z|\A(bench|test|tmp|vendor)/})
  end

  def test_records_and_reports_a_script
    assert_equal Sandbox::SCRIPT_OUTPUT, record("plain.rbsight", RbConfig.ruby, "script.rb")
    assert_equal Sandbox::FIB_CALLS, sandbox.fib_calls(rbsight, "plain.rbsight")
    assert_includes sandbox.run(rbsight, "report", "plain.rbsight", "-f", "flat"), "Object#fib"
  end

  def test_records_through_bundle_exec_without_being_in_the_gemfile
    sandbox.write("app/Gemfile", "")
    bundle = sandbox.tool("bundle")
    sandbox.run(bundle, "install", "--local")

    assert_equal Sandbox::SCRIPT_OUTPUT, record("bundled.rbsight", bundle, "exec", RbConfig.ruby, "script.rb")
    assert_equal Sandbox::FIB_CALLS, sandbox.fib_calls(rbsight, "bundled.rbsight")
  end

  private

  def sandbox = self.class.sandbox
  def rbsight = sandbox.path("gems/bin/rbsight")
  def record(profile, *command) = sandbox.run(rbsight, "record", "--mode", "trace", "-o", profile, "--", *command)
end
