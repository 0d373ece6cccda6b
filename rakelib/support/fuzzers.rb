# frozen_string_literal: true

require "fileutils"
require "rake"
require_relative "core_tests"

# Builds the libFuzzer targets of test/fuzz under ASan and UBSan, and runs each from its seeds.
class Fuzzers
  include FileUtils

  FLAGS = %w[-std=c11 -D_GNU_SOURCE -g -O1 -Iext/rbsight -fsanitize=address,undefined -fno-sanitize-recover=all].freeze
  REMOTE_SOURCES = "ext/rbsight/{remote/*,os/{memory_reader,clock,thread}}.c"
  # A run of this one reads a whole VM.
  RUNS = { "remote" => 5000 }.freeze
  SQL_SEEDS = ["INSERT INTO `t` ([a], \"b\") VALUES (1, E'x\\''), (-2.5e3, $q$y$q$) /* a /* b */ */ -- c\n# d",
               "SELECT #{"column_name, " * 160}x'0f' FROM t WHERE a IN (?, $1, TRUE) AND b = ARRAY['c']"].freeze

  def initialize(build_dir)
    @build_dir = build_dir
  end

  # Without `seconds`, a short run that is the same every time.
  def run(seconds: nil)
    mkdir_p(@build_dir)
    objects = Dir[CoreTests::PURE_SOURCES, REMOTE_SOURCES].map do |source|
      compile("#{source.tr("/", "-")}.o", "-fsanitize=fuzzer-no-link", "-c", source)
    end
    Dir["test/fuzz/*_fuzz.c"].each do |source|
      name = File.basename(source, "_fuzz.c")
      limit = seconds ? ["-max_total_time=#{seconds}"] : ["-seed=1", "-runs=#{RUNS.fetch(name, 50_000)}"]
      fuzz(compile(name, "-fsanitize=fuzzer", source, *objects, "-lm"), *limit, corpus(name))
      puts "#{source}: passed"
    end
  end

  private

  def compile(name, *arguments)
    File.join(@build_dir, name).tap { |output| sh("clang", *FLAGS, *arguments, "-o", output, verbose: false) }
  end

  def fuzz(program, *arguments)
    log = "#{program}.log"
    limits = ["-timeout=10", "-malloc_limit_mb=256", "-artifact_prefix=#{program}-"]
    abort File.readlines(log).last(60).join unless system(program, *limits, *arguments, %i[out err] => log)
  end

  def corpus(name)
    folder = File.join(@build_dir, "#{name}_corpus")
    rm_rf(folder)
    mkdir_p(folder)
    seeds(name).each_with_index { |bytes, index| File.binwrite("#{folder}/#{index}", bytes) }
    folder
  end

  def seeds(name)
    case name
    when "elf" then [File.binread(small_library)]
    when "profile" then Dir["test/fixtures/*.rbsight"].map { File.binread(_1) }
    when "remote" then Dir["test/fixtures/memory/*.bin"].map { File.binread(_1) }
    when "sql" then SQL_SEEDS
    when "unwind" then [unwind_seed]
    else []
    end
  end

  def small_library
    source = File.join(@build_dir, "small.c")
    File.write(source, 'void f(void) __asm__("_ZN1a7$LT$..b17h0123456789abcdefE"); void f(void) {}')
    flags = %w[-shared -nostdlib -Wl,--build-id,-z,noseparate-code,-z,norelro]
    "#{source}.so".tap { sh "cc", *flags, source, "-o", _1, verbose: false }
  end

  # A function at 0x2000 that pushes rbp and calls itself, laid out as test/fuzz/unwind_fuzz.c takes it.
  def unwind_seed
    index = [1, 0x1b, 3, 0x3b, 0xfc, 1, 0x1000, 0x118].pack("C4l<4")
    common = [20, 0, 1, "zR", 1, -8 & 0x7f, 16, 1, 0x1b, 0x0c, 7, 8, 0x90, 1, 0, 0].pack("VVCZ*C*")
    function = [24, 28, 0x2000 - 0x1120, 0x40, 0, 0x41, 0x0e, 16, 0x86, 2, 0x0a, 0x43, 0x0d, 7, 0x0b, 0].pack("V4C*")
    stack = ([0x4010, 0x2010] * 4).pack("Q<*")
    [1, *[0x4000] * 16, 0x2008].pack("Cv*") + [index, common + function, stack].map { [_1.size, _1].pack("va*") }.join
  end
end
