# frozen_string_literal: true

require "shellwords"
require_relative "support/core_tests"

# Runs the files in one process, on the Gemfile's Minitest even where Ruby ships a newer one.
def minitest(files)
  abort "There are no tests to run" if files.empty?
  runner = <<~RUBY
    gem "minitest", #{GemSet.development.version_of("minitest").inspect}
    require "minitest/autorun"
    ARGV.shift(#{files.size}).each { |file| require File.expand_path(file) }
  RUBY
  options = ENV.fetch("TESTOPTS", "").shellsplit
  # Plugin discovery would load that newer Minitest too.
  env = { "MT_NO_PLUGINS" => "1", "TEST" => nil, "TESTOPTS" => nil }
  passed = system(env, RbConfig.ruby, "-w", "-Ilib", "-Itest", "-e", runner, "--", *files, *options)
  abort "Tests failed on Ruby #{RUBY_VERSION}" unless passed
end

desc "Run the Ruby tests (TEST='files', TESTOPTS='-n /name/')"
task test: :compile do
  minitest(ENV["TEST"]&.shellsplit || FileList["test/**/*_test.rb"].exclude(%r{\Atest/(packaging|programs)/}).to_a)
end

namespace :test do
  desc "Run the C tests under ASan and UBSan (CORE_TEST='files')"
  task :core do
    CoreTests.new("tmp/build/core-#{RUBY_VERSION}").run(ENV["CORE_TEST"]&.shellsplit || Dir["test/ext/*/*_test.c"])
  end

  desc "Run the sampler's rings under ThreadSanitizer"
  task :tsan do
    mkdir_p "tmp/build", verbose: false
    sh "clang", *CoreTests::FLAGS, "-O1", "-g", "-fsanitize=thread", "test/ext/util/ring_test.c",
       "ext/rbsight/util/ring.c", "-o", "tmp/build/ring_tsan", verbose: false
    # Its shadow memory does not fit among the addresses that newer kernels randomize.
    sh "setarch", "-R", "tmp/build/ring_tsan", verbose: false
    puts "test/ext/util/ring_test.c: passed under TSan"
  end

  desc "Run the examples of the README and docs/ (needs YJIT, Capstone and Graphviz)"
  task(manual: :compile) { minitest(Dir["test/manual/*_check.rb"]) }

  desc "Install the gem outside the checkout and use it"
  task :packaging do
    minitest(Dir["test/packaging/*_test.rb"])
  end
end

desc "Record under stress for STRESS_SECONDS (600)"
task stress: :compile do
  sh({ "STRESS_SECONDS" => ENV.fetch("STRESS_SECONDS", "600") }, RbConfig.ruby, "-Ilib", "test/stress/run.rb")
end
