# frozen_string_literal: true

require "minitest/autorun"
require_relative "sandbox"

class GitSourceTest < Minitest::Test
  def test_records_and_reports_from_a_gemfile_with_a_git_url
    sandbox = Sandbox.new
    # With no `source` line, Bundler has no server to ask and takes the header gem that is installed.
    sandbox.write("app/Gemfile", "gem \"rbsight\", git: #{repository(sandbox).inspect}\n")
    sandbox.run(sandbox.tool("bundle"), "install")
    rbsight = [sandbox.tool("bundle"), "exec", "rbsight"]

    output = sandbox.run(*rbsight, "record", "--mode", "trace", "-o", "git.rbsight", "--", RbConfig.ruby, "script.rb")

    assert_equal Sandbox::SCRIPT_OUTPUT, output
    assert_equal Sandbox::FIB_CALLS, sandbox.fib_calls(*rbsight, "git.rbsight")
    assert_match(/^ok +private VM layout: stack frames/, sandbox.run(*rbsight, "doctor"))
    assert_includes sandbox.run(*rbsight, "ruby-prof", "script.rb"), "Object#fib"
    assert_equal Sandbox::SCRIPT_OUTPUT, sandbox.run(*rbsight, "continuous", "--", RbConfig.ruby, "script.rb")
    refute_empty Dir[sandbox.path("app/profiles/period-*")]
  end

  private

  # A copy of the working tree, so that changes not yet committed are tested too.
  def repository(sandbox)
    directory = sandbox.path("repository")
    FileUtils.mkdir_p(directory)
    entries = Dir.children(Sandbox::ROOT) - %w[.bundle .git node_modules tmp vendor]
    FileUtils.cp_r(entries.map { |name| File.join(Sandbox::ROOT, name) }, directory)
    git = %w[git -c user.name=Test -c user.email=test@example.invalid]
    [%w[init --quiet], %w[add --all], %w[commit --quiet --message Copy]].each do |arguments|
      sandbox.run(*git, *arguments, chdir: directory)
    end
    directory
  end
end
