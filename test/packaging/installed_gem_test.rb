# frozen_string_literal: true

require "minitest/autorun"
require "rubygems/package"
require_relative "sandbox"

class InstalledGemTest < Minitest::Test
  README_SCRIPT = <<~RUBY
    class Parser; def parse(text) = text.split.map(&:to_sym); end
    KEPT = Array.new(20_000) { Parser.new.parse("a b c " * 10) }
  RUBY
  BUSY = "puts; $stdout.flush; loop { 1000.times(&:to_s); sleep 0.001 }"
  SPIN = "(3**20_000).to_s until Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) > 0.4"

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

  def test_the_command_of_the_readme
    shown = File.read(File.join(Sandbox::ROOT, "README.md"), encoding: "UTF-8").scan(/^```\w+\n(.*?)^```/m).flatten[1]
    sandbox.write("readme/signups.rb", File.read(File.join(Sandbox::ROOT, "docs/examples/signups.rb")))
    printed = sandbox.run("sh", "-ec", "#{shown[/^\$ (.*)/, 1]} 2>&1", chdir: sandbox.path("readme"))

    assert_match(/^15000$.*Array#include\?/m, printed.b)
    assert_includes sandbox.run(rbsight, "completions", "bash"), "--hide-gems"
  end

  def test_everything_that_the_manual_says_to_require
    features = File.read(File.join(Sandbox::ROOT, "docs/api.md")).scan(%r{`(rbsight/\w+)`}).flatten
    missing = "puts ARGV.reject { Gem.find_files(_1).any? }"

    assert_includes features, "rbsight/railtie"
    assert_empty sandbox.run(RbConfig.ruby, "-e", missing, *features)
  end

  def test_attach_and_top
    pid = sandbox.start(RbConfig.ruby, "-rrbsight/agent", "-e", BUSY)
    sandbox.run(rbsight, "attach", pid.to_s, "-m", "trace", "--duration", "300ms", "-o", "attached.rbsight")

    assert_match(/"pid": ?#{pid}\b/, sandbox.run(rbsight, "report", "attached.rbsight", "-f", "json"))
    assert_includes sandbox.run(rbsight, "top", pid.to_s, "--count", "1", "--refresh", "200ms"), "1 process"
  ensure
    Process.kill(:KILL, pid) && Process.wait(pid) if pid
  end

  def test_continuous_mode
    assert_equal Sandbox::SCRIPT_OUTPUT, sandbox.run(rbsight, "continuous", "--", RbConfig.ruby, "script.rb")
    assert_includes sandbox.run(rbsight, "report", *Dir[sandbox.path("app/profiles/period-*")]), "rbsight sample"
  end

  def test_machine_code
    skip "machine code is read on x86-64 only" unless RUBY_PLATFORM.start_with?("x86_64-linux")
    sandbox.run(rbsight, "record", "--native", "-o", "native.rbsight", "--", RbConfig.ruby, "-e", SPIN)

    assert_match(/0x\h+ +[a-z]+ /, sandbox.run(rbsight, "report", "native.rbsight", "-f", "asm"))
  end

  def test_the_integrations
    sandbox.write("app/suite.rb", <<~RUBY)
      module Minitest; class Test; def name = "test_sums"; def run = self; def failures = []; end; end
      class ShopTest < Minitest::Test; end
      ShopTest.new.run
    RUBY
    record("suite.rbsight", RbConfig.ruby, "suite.rb")

    assert_includes sandbox.run(rbsight, "report", "suite.rbsight", "--by", "test"), "ShopTest#test_sums"
  end

  def test_ruby_profs_habits
    calls = /#{Sandbox::FIB_CALLS} +\*Object#fib/o

    assert_match calls, sandbox.run(rbsight, "ruby-prof", "script.rb")
    assert_match calls, sandbox.run(RbConfig.ruby, "-rrbsight/ruby_prof", "-e", "require 'unprof'; load 'script.rb'")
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
