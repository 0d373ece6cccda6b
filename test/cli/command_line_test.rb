# frozen_string_literal: true

require "shellwords"
require_relative "../test_helper"
require_relative "../../lib/rbsight/cli"
require_relative "../../lib/rbsight/cli/command_line"

# A profile names what was run, and holds no argument.
class CommandLineTest < TestCase
  CommandLine = Rbsight.const_get(:CLI)::CommandLine
  KEPT = {
    "ruby app.rb --password SECRET" => "ruby app.rb",
    "ruby app.rb SECRET" => "ruby app.rb",
    "app.rb SECRET" => "app.rb",
    "bin/deploy secret" => "bin/deploy",
    "ruby --yjit -I lib -rSECRET app.rb" => "ruby app.rb",
    "ruby --unknown secret app.rb" => "ruby",
    "ruby -we 'login(:SECRET)' SECRET" => "ruby -e",
    "ruby -eSECRET" => "ruby -e",
    "ruby - secret" => "ruby",
    "ruby -S rake 'db:seed[SECRET]'" => "ruby rake db:seed",
    "rake token=SECRET import" => "rake",
    "bin/rails server -b SECRET" => "bin/rails server",
    "rails runner 'login(:SECRET)'" => "rails runner",
    "bundle exec rspec --seed SECRET" => "bundle exec rspec",
    "bundle exec rspec spec/a_spec.rb" => "bundle exec rspec spec/a_spec.rb",
    "bundle exec 'rspec SECRET'" => "bundle exec",
    "bundle exec sequel postgres://u:SECRET@h/a.rb" => "bundle exec sequel",
    "env A=SECRET B=x/ruby puma" => "env puma",
    "env -u SECRET A=SECRET ruby app.rb" => "env ruby app.rb",
    "timeout 5 bundle exec puma" => "timeout bundle exec puma",
    "sh -c 'A=SECRET ruby app.rb'" => "sh -c",
    "bash -lc secret" => "bash",
    "'ruby app.rb SECRET'" => "ruby app.rb",
    "'A=SECRET ruby app.rb'" => ""
  }.freeze

  def test_only_programs_scripts_and_subcommands_are_kept
    assert_equal(KEPT, KEPT.to_h { |line, _| [line, CommandLine.without_arguments(line.shellsplit)] })
  end

  def test_no_argument_or_title_is_in_the_profile
    write("my app.rb", 'Process.wait(fork { $0 = "worker postgres://u:" + ARGV.last + "@h" })')
    assert_success rbsight("record", "-q", "env", "DB=SECRET", *Workspace::RUBY, "my app.rb", "--password", "SECRET")

    assert_equal ["env #{RbConfig.ruby} 'my app.rb'", "my app.rb", "worker"], commands(saved)
    refute_includes document, "SECRET"
  end

  def test_without_source_no_inline_script_is_kept
    assert_success rbsight("record", "-q", "--no-source", *Workspace::RUBY, "-e", "sleep 0.05 # SECRET")

    refute_includes document, "SECRET"
  end

  def test_a_flag_keeps_everything
    write("app.rb", 'ARGV.clear; $0 = "worker 1"')
    assert_success rbsight("record", "-q", "--arguments", "app.rb", "--size", "a b")

    assert_equal ["app.rb --size 'a b'", "worker 1 --size a b"], commands(saved)
  end

  def test_the_api_and_the_variable_keep_arguments_only_if_asked
    script = write("app.rb", <<~RUBY)
      require "rbsight"
      Rbsight.profile {}.save("plain")
      Rbsight.profile(arguments: true) {}.save("asked")
    RUBY
    assert_success workspace.ruby(script, "x")
    assert_success workspace.ruby("-rrbsight/auto", "-e1", "x", env: { "RBSIGHT_ARGUMENTS" => "1" })

    assert_equal([script, "#{script} x", "-e x"], %w[plain asked profile.rbsight].flat_map { commands(saved(_1)) })
  end

  private

  def document = Native.decode(File.binread(path("profile.rbsight"))).inspect
  def commands(profile) = profile.tables.then { [*_1.meta["command"], *_1.processes.map(&:command)] }
end
