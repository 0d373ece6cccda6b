# frozen_string_literal: true

require "etc"
require "json"
require "open3"
require "rbconfig"

# The benchmarks behind `rake bench`.
module Bench
  class RunFailed < StandardError; end

  ROOT = File.expand_path("../..", __dir__)
  FLOOR_DIR = File.join(ROOT, "tmp/build/floor-#{RUBY_VERSION}/lib")

  module_function

  def runs
    count = Integer(ENV.fetch("RUNS", "5"), exception: false)
    count&.positive? ? count : abort("RUNS must be a positive number")
  end

  def machine
    cpu = File.read("/proc/cpuinfo")[/^model name\s*: (.+)/, 1] if File.readable?("/proc/cpuinfo")
    "Ruby #{RUBY_VERSION} on #{cpu || RUBY_PLATFORM}, #{Etc.nprocessors} cores; best of #{runs}"
  end

  # Runs a script of bench/ in a fresh process, and returns the JSON on its last line.
  def child(script, *arguments, env: {}, flags: [])
    output, errors, status = Open3.capture3({ "RUBY_YJIT_ENABLE" => nil, **env }, RbConfig.ruby, *flags,
                                            "-I#{ROOT}/lib", "-I#{FLOOR_DIR}", "#{ROOT}/bench/#{script}",
                                            *arguments.map(&:to_s))
    raise RunFailed, "#{script} #{arguments.join(" ")}: #{errors.lines.first&.chomp || status}" unless status.success?

    JSON.parse(output.lines.last)
  end

  def print_table(heading, rows)
    widths = [heading, *rows].transpose.map { |column| column.map(&:size).max }
    rule = widths.each_with_index.map { |width, index| index.zero? ? "-" * width : ":".rjust(width, "-") }
    [heading, rule, *rows].each do |first, *rest|
      puts "| #{[first.ljust(widths[0]), *rest.zip(widths.drop(1)).map { |cell, w| cell.rjust(w) }].join(" | ")} |"
    end
    puts
  end

  def print_target(description, value, limit)
    verdict = value && format("%.3f, %s", value, value <= limit ? "met" : "**missed**")
    puts "- #{description}, at most #{limit}: #{verdict || "not measured"}"
  end
end
