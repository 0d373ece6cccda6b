# frozen_string_literal: true

require_relative "../bench/lib/jruby"
require_relative "support/jruby_jars"

namespace :test do
  desc "Lint the Java hook, and trace real JRuby with it (needs a JDK)"
  task jruby: :compile do
    # JRuby 10 deprecates much that 9.4 has no other name for.
    checks = ENV.key?("JRUBY_JARS") ? "-Xlint:all,-deprecation,-removal" : "-Xlint:all"
    sh JRubyJars.tool("javac"), "-J-XX:TieredStopAtLevel=1", "--release", "11", checks, "-Werror", "-proc:none",
       "-cp", JRubyJars.class_path, "-d", "tmp/build/java", *Dir["ext/jruby/*.java"], verbose: false
    minitest(Dir["test/jruby/*_check.rb"])
  end
end

namespace :bench do
  desc "Measure the overhead of tracing JRuby (RUNS=5, WORKLOADS=pidigits,fib; needs a JDK)"
  task(:jruby) { Bench::JRuby.new(JRubyJars.command).run }
end

task bench: "bench:jruby"
