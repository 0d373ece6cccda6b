# frozen_string_literal: true

require "minitest/autorun"
require "rubygems/package"
require_relative "sandbox"

class InstalledGemTest < Minitest::Test
  README_SCRIPT = <<~RUBY
    class Parser; def parse(text) = text.split.map(&:to_sym); end
    KEPT = Array.new(20_000) { Parser.new.parse("a b c " * 10) }
  RUBY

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

  def test_the_readme_from_top_to_bottom
    commands, example = File.read(File.join(Sandbox::ROOT, "README.md")).scan(/^```\w+\n(.*?)^```/m).flatten.drop(1)
    sandbox.write("readme/script.rb", README_SCRIPT)
    sandbox.write("readme/example.rb", "require 'rbsight'\ndef work = [2, 1].sort\n#{example}")
    folder = sandbox.path("readme")

    assert_match(/Parser#parse/, sandbox.run("sh", "-ec", "export BROWSER=true\n#{commands}", chdir: folder))
    assert_match(/Array#sort/, sandbox.run(RbConfig.ruby, "example.rb", chdir: folder))
  end

  def test_every_format_of_the_installed_gem
    sandbox.write("formats/script.rb", README_SCRIPT)
    sandbox.run(rbsight, "record", "script.rb", chdir: sandbox.path("formats"))

    %w[graph json html graph-html tree-html pprof speedscope firefox callgrind folded dot].each do |format|
      assert_operator sandbox.run(rbsight, "report", "-f", format, chdir: sandbox.path("formats")).bytesize, :>, 40
    end
  end

  private

  def sandbox = self.class.sandbox
  def rbsight = sandbox.path("gems/bin/rbsight")
  def record(profile, *command) = sandbox.run(rbsight, "record", "--mode", "trace", "-o", profile, "--", *command)
end
