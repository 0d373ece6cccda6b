# frozen_string_literal: true

require "fileutils"
require "rake"
require "shellwords"

# Builds and runs the C tests of ext/rbsight/core, which need no Ruby.
class CoreTests
  include FileUtils

  FLAGS = %w[-std=c11 -g -O1 -fno-omit-frame-pointer -Wall -Wextra -Werror -pthread -Iext/rbsight].freeze
  SANITIZERS = %w[-fsanitize=address,undefined -fno-sanitize-recover=all].freeze

  def initialize(build_dir)
    @build_dir = build_dir
    @compiler = ENV.fetch("CC", "cc").shellsplit
  end

  def run(tests)
    abort "There are no C tests to run" if tests.empty?
    mkdir_p(@build_dir)
    flags = FLAGS + sanitizers
    objects = Dir["ext/rbsight/core/*.c"].map { |source| compile("#{File.basename(source)}.o", *flags, "-c", source) }
    tests.each do |test|
      sh compile(File.basename(test, ".c"), *flags, test, *objects, "-lm"), verbose: false
      puts "#{test}: passed"
    end
  end

  private

  def compile(name, *arguments)
    File.join(@build_dir, name).tap { |output| sh(*@compiler, *arguments, "-o", output, verbose: false) }
  end

  def sanitizers
    source = File.join(@build_dir, "probe.c")
    probe = File.join(@build_dir, "probe")
    File.write(source, "int main(void) { return 0; }\n")
    return SANITIZERS if system(*@compiler, *SANITIZERS, source, "-o", probe, err: File::NULL)

    abort "#{@compiler.first} lacks ASan or UBSan, which CI requires" if ENV.key?("CI")
    warn "#{@compiler.first} lacks ASan or UBSan: running the C tests without them"
    []
  end
end
