# frozen_string_literal: true

require_relative "support/cross_tests"
require_relative "support/extension"
require_relative "support/foreign_builds"

# A copy of the checkout, so that its build does not take the place of the usual one.
def checkout_built_with(name, *flags)
  root = "tmp/#{name}/#{RUBY_VERSION}"
  rm_rf(root, verbose: false)
  mkdir_p(root, verbose: false)
  cp_r(%w[docs exe lib test], root, verbose: false)
  Extension.new("ext/rbsight", "tmp/build/#{name}-#{RUBY_VERSION}", *flags).build(File.join(root, Extension.library))
  root
end

namespace :test do
  desc "Run the tests that apply on a build with --enable-portable (TEST='files', BUILD_FLAGS='flags')"
  task :portable do
    flags = ENV.fetch("BUILD_FLAGS", "--enable-portable").split
    root = checkout_built_with(flags.join.delete_prefix("--"), *flags)
    files = ENV["TEST"]&.shellsplit || Dir["test/portable/*_check.rb"]
    ENV["RBSIGHT_TEST_BUILD"] = flags.join(" ")
    runs = files.map { |file| fork { minitest([File.join(root, file)]) } }
    abort "The portable build failed its tests" unless runs.map { Process.wait2(_1).last }.all?(&:success?)
  end

  desc "Compile the extension for macOS, FreeBSD and musl (needs Zig 0.15; ZIG=path)"
  task(foreign: :compile) { ForeignBuilds.new(ENV.fetch("ZIG", "zig"), "tmp/build/#{RUBY_VERSION}/Makefile").run }

  desc "Run the C tests for Windows under Wine and for aarch64 under qemu-user"
  multitask cross: %w[cross:windows cross:arm]
  task("cross:windows") { CrossTests::Windows.new.run }
  task("cross:arm") { CrossTests::Arm.new.run }
end
