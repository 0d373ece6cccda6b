# frozen_string_literal: true

require "tmpdir"
require_relative "../sample/sample_case"

# Programs recorded here can `require SPLIT`, an extension with a known split, and repeat a block with `during`.
class NativeCase < SampleCase
  SOURCE = File.expand_path("../programs/native/split.c", __dir__)
  FLAGS = %w[--native --measure cpu --interval 250us].freeze
  # Reading the CPU clock is a system call, and one every few microseconds would collect the signals.
  DURING = <<~RUBY
    def during(seconds, stop = cpu_now + seconds)
      while cpu_now < stop
        pause = Process.clock_gettime(Process::CLOCK_MONOTONIC) + 0.002
        yield while Process.clock_gettime(Process::CLOCK_MONOTONIC) < pause
      end
    end
  RUBY

  def self.split
    @split ||= Dir.mktmpdir("split").then do |folder|
      Minitest.after_run { FileUtils.rm_rf(folder) }
      headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { "-I#{_1}" }
      system("cc", "-O2", "-g", "-shared", "-fPIC", "-Wl,--build-id", *headers, SOURCE, "-o", "#{folder}/split.so",
             exception: true)
      "#{folder}/split.so"
    end
  end

  def setup = need_unwinder

  def program(body, split: NativeCase.split) = "SPLIT = #{split.inspect}\n#{DURING}#{body}"

  def native(body, *flags, **options) = sampled(program(body), *FLAGS, *flags, **options)
  def ruby_has_symbols?(profile) = profile.tables.processes.all? { _1.details["ruby_has_symbols"] }

  def need_capstone
    require_relative "../../lib/rbsight/analysis/disassembler"
    skip "Capstone is not installed" if Rbsight.const_get(:Analysis)::Disassembler.fault && !ENV.key?("CI")
  end

  # Time by call path, as reports show it.
  def paths(profile, **options)
    text(profile, :folded, **options).lines(chomp: true).to_h do |line|
      path, _, amount = line.rpartition(" ")
      [path.split(";"), Integer(amount)]
    end
  end

  # The share of the time that ends in `leaf` whose path has these frames, in this order, with any others between.
  def share_through(profile, names, **options)
    ending = paths(profile, **options).select { |path, _| path.last == names.last }
    refute_empty ending
    matching = ending.select { |path, _| path.select { names.include?(_1) } == names }
    matching.values.sum.fdiv(ending.values.sum)
  end

  def assert_split(report)
    heavy, light = %w[heavy light].map { report.figure(_1, "self_ns") }
    assert_in_delta 75, 100.0 * heavy / (heavy + light), 8
  end

  def assert_rooted(profile)
    assert_operator profile.losses.fetch("cut_native_stacks", 0) * 100, :<=, json(profile)["samples"]
  end
end
