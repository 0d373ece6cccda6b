# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../../rakelib/support/jruby_jars"

# Runs real JRuby. The JVM starts slowly, so the tests share one compiled hook and ask much of each process.
class JRubyCase < TestCase
  QUICK = %w[-XX:TieredStopAtLevel=1 -XX:+UseSerialGC].freeze
  PROGRAMS = File.expand_path("../programs", __dir__)
  CACHE = Workspace.new
  Minitest.after_run { CACHE.remove }

  def jruby(*jvm_flags) = [*JRubyJars.command(*QUICK, *jvm_flags), "--disable-gems"]
  def program(name) = File.join(PROGRAMS, "#{name}.rb")

  def trace(*arguments, flags: [], jvm: [], cache: CACHE.dir)
    rbsight("record", "--mode", "trace", "--quiet", *flags, "--", *jruby(*jvm), *arguments,
            env: { "XDG_CACHE_HOME" => cache })
  end

  def traced(...)
    assert_equal "", assert_success(trace(...)).err
    saved
  end
end
