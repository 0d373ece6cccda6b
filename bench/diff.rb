# frozen_string_literal: true

# How often `rbsight diff` raises a false alarm on real runs, and how often it finds a planted slowdown.
#
#   diff.rb [FOLDER]     recordings that are already in the folder are used again
require "json"
require "rbsight/cli"
require "stringio"
require "tmpdir"
require_relative "lib/support"

# A program and a way to record it. `planted` are the arguments that make Object#tokenize do more.
Case = Struct.new(:name, :flags, :arguments, :planted)
TRACE = %w[--mode trace --no-c-calls].freeze
CASES = [
  Case.new("two methods", [], %w[diff/pair.rb 40000 0], %w[diff/pair.rb 40000 20]),
  Case.new("two methods, 50% more", [], %w[diff/pair.rb 40000 0], %w[diff/pair.rb 40000 50]),
  Case.new("two methods, traced", %w[--mode trace], %w[diff/pair.rb 2000 0], %w[diff/pair.rb 2000 20]),
  Case.new("methods take turns", [], %w[diff/stages.rb 200 0], %w[diff/stages.rb 200 20]),
  Case.new("methods take turns, 50% more", [], %w[diff/stages.rb 200 0], %w[diff/stages.rb 200 50]),
  Case.new("methods take turns, traced", TRACE, %w[diff/stages.rb 200 0], %w[diff/stages.rb 200 20]),
  Case.new("one method after another", [], %w[diff/stages.rb 1 0], %w[diff/stages.rb 1 20]),
  Case.new("with sleep and a thread", [], %w[diff/stages.rb 20 0 waiting]),
  Case.new("with an unsteady method", [], %w[diff/stages.rb 200 0 sorting]),
  Case.new("RDoc", [], %w[workloads/markdown.rb]),
  Case.new("RDoc, traced", %w[--mode trace], %w[workloads/markdown.rb]),
  Case.new("REXML", [], %w[workloads/xml.rb]),
  Case.new("methods take turns, CPU time", %w[--measure cpu], %w[diff/stages.rb 200 0], %w[diff/stages.rb 200 20])
].freeze
RUNS = [Bench.runs, 6].max

def record(path, flags, (script, *arguments))
  return path if File.exist?(path)

  system(RbConfig.ruby, "#{Bench::ROOT}/exe/rbsight", "record", "--quiet", *flags, "-o", path, "--",
         RbConfig.ruby, File.join(__dir__, script), *arguments, out: File::NULL, exception: true)
  path
end

def diff(before, after)
  out = StringIO.new
  status = Rbsight.const_get(:CLI).new(out: out).run(["diff", "-f", "json", "--before", *before, "--after", *after])
  status.zero? ? JSON.parse(out.string) : abort("diff failed")
end

def tally(results, &) = "#{results.count(&)} of #{results.size}"
def first?(result) = result["functions"].first["name"] == "Object#tokenize"
def found?(result) = first?(result) && result["verdict"] == "worse"

def alarms(runs)
  threes = runs.first(6).combination(3).first(10).map { [_1, runs.first(6) - _1] }
  singles = runs.combination(2).map { _1.each_slice(1).to_a }
  [singles, threes].map { |pairs| tally(pairs.map { diff(*_1) }) { _1["significant"] } }
end

def finds(runs, planted)
  return [""] * 4 if planted.empty?

  [1, 3].flat_map do |count|
    results = runs.each_cons(count).to_a.product(planted.each_cons(count).to_a).map { diff(*_1) }
    [tally(results) { first?(_1) }, tally(results) { found?(_1) }]
  end
end

def measure(folder)
  rounds = Array.new(RUNS) do |run|
    CASES.each_with_index.map do |one, index|
      { "same" => one.arguments, "planted" => one.planted }.map do |kind, arguments|
        record(File.join(folder, "#{index}-#{kind}-#{run}.rbsight"), one.flags, arguments) if arguments
      end
    end
  end
  rows = CASES.zip(rounds.transpose).map do |one, pairs|
    runs, planted = pairs.transpose
    [one.name, *alarms(runs), *finds(runs, planted.compact)]
  end
  Bench.print_table(["Program", "False alarms", "with 3 runs", "Planted is first", "and significant",
                     "First with 3 runs", "and significant"], rows)
end

ARGV.empty? ? Dir.mktmpdir("rbsight-bench") { measure(_1) } : measure(ARGV.first)
