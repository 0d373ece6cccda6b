# frozen_string_literal: true

require "fileutils"
require "rake"
require "shellwords"
require "tmpdir"

# Builds and runs the tests of the C code that needs no Ruby.
class CoreTests
  include FileUtils

  FLAGS = %w[-std=c11 -D_GNU_SOURCE -Wall -Wextra -Wno-unused-parameter -Werror -pthread -Iext/rbsight].freeze
  SANITIZERS = %w[-fsanitize=address,undefined -fno-sanitize-recover=all].freeze
  # What only computes, and so runs anywhere.
  PURE_SOURCES = "ext/rbsight/{{util,format,tables}/*," \
                 "unwind/{eh_frame,elf_file,jit_code,merge_stacks,rust_demangle,unwind,x86}}.c"
  SOURCES = [PURE_SOURCES, "ext/rbsight/os/{clock,file,thread,windows/*}.c"].freeze

  def initialize(build_dir)
    @build_dir = File.expand_path(build_dir)
  end

  def run(tests)
    abort "There are no C tests to run" if tests.empty?
    mkdir_p(@build_dir)
    flags = FLAGS + own_flags
    objects = Dir[*SOURCES].map { |source| compile("#{source.tr("/", "-")}.o", *flags, "-c", source) }
    tests.each do |test|
      program = compile(program_name(File.basename(test, ".c")), *flags, test, *objects, "-lm")
      Dir.mktmpdir("core-test") { |folder| sh(*command(program), chdir: folder, verbose: false) }
      puts "#{test}: passed#{where}"
    end
  end

  private

  def compiler = ENV.fetch("CC", "cc").shellsplit
  def own_flags = ["-g", "-O1", "-fno-omit-frame-pointer", *sanitizers]
  def program_name(name) = name
  def command(program) = [[program, program]]
  def where = ""

  def compile(name, *arguments)
    File.join(@build_dir, name).tap { |output| sh(*compiler, *arguments, "-o", output, verbose: false) }
  end

  def sanitizers
    source = File.join(@build_dir, "probe.c")
    probe = File.join(@build_dir, "probe")
    File.write(source, "int main(void) { return 0; }\n")
    return SANITIZERS if system(*compiler, *SANITIZERS, source, "-o", probe, err: File::NULL)

    abort "#{compiler.first} lacks ASan or UBSan, which CI requires" if ENV.key?("CI")
    warn "#{compiler.first} lacks ASan or UBSan: running the C tests without them"
    []
  end
end
