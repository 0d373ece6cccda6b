# frozen_string_literal: true

require_relative "../test_helper"

# Programs recorded here can call `spin(seconds)`, which works for that much CPU time, and until it is sampled.
class SampleCase < TestCase
  SPIN = File.expand_path("../programs/sample/spin.rb", __dir__)
  MS = 1_000_000

  HAS_JIT = Hash.new do |known, name|
    known[name] = system(*Workspace::BARE_RUBY, "--#{name.downcase}", "-e", "exit RubyVM::#{name}.enabled?",
                         err: File::NULL)
  end

  def yjit = HAS_JIT["YJIT"] ? ["--yjit"] : skip("this Ruby has no YJIT")
  def zjit = HAS_JIT["ZJIT"] ? ["--zjit"] : skip("this Ruby has no ZJIT")

  def run_sampled(source, *flags, mode: :sample, name: "program.rb", ruby_flags: [], **options)
    rbsight("record", "--quiet", "--mode", mode.to_s, *flags, "--", *Workspace::BARE_RUBY, *ruby_flags,
            "-r", SPIN, write(name, source), **options)
  end

  def output_of(...) = assert_success(run_sampled(...)).out
  def sampled(...) = output_of(...).then { saved }
  def report(*arguments) = assert_success(rbsight("report", *arguments, env: { "COLUMNS" => "200" })).out
  def total(profile, name, **filters) = json(profile, **filters).figure(name, "total_ns")
  def ruby_from?(version) = Gem::Version.new(RUBY_VERSION) >= Gem::Version.new(version)

  # Which of the methods of Object, `spin` and its helper aside, the filtered profile holds.
  def methods_in(profile, **filters)
    json(profile, **filters).names.filter_map { _1[/\AObject#(\w+)\z/, 1] }.sort - %w[spin cpu_now]
  end

  def build_waits
    write("waits.c", File.read(File.expand_path("../programs/sample/waits.c", __dir__)))
    assert_success workspace.ruby("-rmkmf", "-e", "create_makefile('waits')")
    assert_success workspace.run("make")
  end

  def assert_at_least(milliseconds, nanoseconds) = assert_operator(nanoseconds, :>=, milliseconds * MS)
end
