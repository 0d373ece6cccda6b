# frozen_string_literal: true

ENV["MT_NO_PLUGINS"] = "1"
gem "minitest", "~> 5.0"

require "minitest/autorun"
require "stringio"
require_relative "../lib/rbsight"
require_relative "support/json_report"
require_relative "support/tags"
require_relative "support/workspace"

# Gives each test a folder of its own, in which it runs rbsight and Ruby.
class TestCase < Minitest::Test
  extend Tags

  Native = Rbsight.const_get(:Native)

  # Whether this build is meant to read the VM's own structures. Tests skip by this, and never by the layout check's
  # answer, so that a feature which is off by accident fails.
  def usual_build?
    RUBY_PLATFORM.include?("linux") && ENV["RBSIGHT_PUBLIC_API"] != "1" && !ENV.key?("RBSIGHT_TEST_BUILD")
  end

  def need_usual_build = (skip "needs the VM's own structures, and Linux" unless usual_build?)

  def need_unwinder
    need_usual_build
    skip "the unwinder needs x86-64" unless RUBY_PLATFORM.start_with?("x86_64")
  end

  def workspace = @workspace ||= Workspace.new
  def path(name) = workspace.path(name)
  def write(name, text) = workspace.write(name, text)

  def after_teardown
    @workspace&.remove
    Rbsight.stop if Rbsight.recording?
    super
  end

  # These three take Workspace#run's options, and return its result.
  def rbsight(*arguments, **options) = workspace.rbsight(*arguments, **options)
  def ruby(source, *flags, **options) = workspace.ruby(*flags, write("program.rb", source), **options)

  def record(source, *flags, mode:, **options)
    rbsight("record", "--mode", mode.to_s, *flags, "--", *Workspace::RUBY, write("program.rb", source), **options)
  end

  # The profile that #record saved.
  def saved(name = "profile.rbsight") = Rbsight::Profile.load(path(name))

  # Records a program that must succeed, and returns its profile.
  def profile_of(source, *flags, **options)
    assert_success record(source, "--quiet", *flags, **options)
    saved
  end

  def text(profile, format, **options) = profile.report(format, StringIO.new(+""), **options).string
  def json(profile, **options) = JsonReport.new(text(profile, :json, **options))

  # One metric by call path, such as { "(main) > Object#work" => 3 }. Amounts exclude callees.
  def by_path(profile, metric = "calls")
    tables = profile.tables
    paths = []
    tables.parents.to_a.zip(tables.functions_of_stacks.to_a) do |parent, function|
      paths << [*(paths[parent] unless parent.negative?), tables.functions[function].name].join(" > ")
    end
    paths.zip(tables.by_stack(metric).to_a).each_with_object({}) { |(key, n), sums| sums[key] = sums.fetch(key, 0) + n }
  end

  def with_env(changes)
    before = changes.to_h { |key, _| [key, ENV.fetch(key, nil)] }
    ENV.update(changes)
    yield
  ensure
    ENV.update(before)
  end

  def assert_success(result)
    assert_equal 0, result.status, result.err
    result
  end

  # The command failed with one line on stderr, and printed nothing else.
  def assert_refused(result, pattern, status: 1)
    assert_match(/\Arbsight: .*\n\z/, result.err)
    assert_match pattern, result.err
    assert_equal ["", status], [result.out, result.status]
  end

  def assert_calls(expected, profile, **filters)
    report = json(profile, **filters)
    assert_equal(expected, expected.to_h { |name, _| [name, report.calls(name)] })
  end
end
