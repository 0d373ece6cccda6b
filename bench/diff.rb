# frozen_string_literal: true

# How often `rbsight compare` finds a planted slowdown of about 10% of a run, and how often it raises a false alarm.
#
#   TRIES=20 PROGRAMS=pair,stages,rdoc MAX_TIME=60s MEASURE=wall diff.rb
require "json"
require "rbsight/cli"
require "shellwords"
require "stringio"
require_relative "lib/support"

# The last argument is by what percentage the method `planted` does more; `extra` makes that 10% of the run.
Program = Struct.new(:arguments, :extra, :planted)
PROGRAMS = { "pair" => Program.new(%w[20000], 17, "Object#tokenize"),
             "stages" => Program.new(%w[20], 28, "Object#tokenize"),
             "rdoc" => Program.new([], 35, "Rereading#_Inlines") }.freeze
TRIES = Integer(ENV.fetch("TRIES", "20"), exception: false)&.clamp(0..)&.nonzero? or abort "TRIES must be positive"
CHOSEN = ENV.fetch("PROGRAMS", PROGRAMS.keys.join(",")).split(/[\s,]+/)
abort "PROGRAMS takes #{PROGRAMS.keys.join(", ")}" unless (CHOSEN - PROGRAMS.keys).empty?

def compare(name, extra)
  commands = [0, extra].map { [RbConfig.ruby, "#{__dir__}/diff/#{name}.rb", *PROGRAMS[name].arguments, _1].shelljoin }
  out = StringIO.new
  started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  arguments = ["compare", "-q", "-f", "json", "--limit", "1", "--max-time", ENV.fetch("MAX_TIME", "60s"),
               "--measure", ENV.fetch("MEASURE", "wall"), *commands]
  abort "compare failed" unless Rbsight.const_get(:CLI).new(out:).run(arguments).zero?
  JSON.parse(out.string).merge("seconds" => Process.clock_gettime(Process::CLOCK_MONOTONIC) - started).tap do |result|
    warn "#{name} +#{extra}%: #{result["verdict"]} #{result.values_at("low",
                                                                      "high")}, #{result["before"].size} pairs, " \
         "#{result["seconds"].round} s, #{result.dig("functions", 0, "name")}"
  end
end

def tally(results, &) = "#{results.count(&)} of #{results.size}"
def median(values) = values.sort[values.size / 2]
def seconds(results) = "#{median(results.map { _1["seconds"] }).round} s"

rows = CHOSEN.map do |name|
  program = PROGRAMS.fetch(name)
  slower, same = Array.new(TRIES) { [compare(name, program.extra), compare(name, 0)] }.transpose
  measured = median(slower.map { _1.dig("totals", "time").then { |time| time["change"].fdiv(time["before"]) } })
  [name, format("%+.1f%%", measured * 100), tally(slower) { _1["verdict"] == "worse" },
   tally(slower) { _1["verdict"] == "worse" && _1.dig("functions", 0, "name") == program.planted },
   seconds(slower), tally(same) { _1["significant"] }, seconds(same)]
end
Bench.print_table(["Program", "Slowdown", "Found", "with the method first", "in", "False alarms", "in"], rows)
