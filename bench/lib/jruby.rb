# frozen_string_literal: true

require "tmpdir"
require_relative "support"

module Bench
  # What a trace costs on JRuby: for the workload once the JVM is warm, and for the whole process.
  class JRuby
    TARGET = 1.4
    TRACE = { "RUBYOPT" => "-r#{ROOT}/lib/rbsight/auto", "RBSIGHT_MODE" => "trace" }.freeze
    CONTENDERS = { "plain" => {}, "trace" => TRACE, "--no-c-calls" => { **TRACE, "RBSIGHT_C_CALLS" => "0" } }.freeze
    DRIVER = <<~RUBY
      require ARGV.fetch(0)
      now = -> { Process.clock_gettime(Process::CLOCK_MONOTONIC) }
      puts Array.new(8) { started = now.call; workload; now.call - started }.min
    RUBY

    def initialize(command)
      @command = command
    end

    def run
      puts "#{Bench.machine.sub(/Ruby \S+/, "JRuby")}\n\n"
      results = ENV.fetch("WORKLOADS", "pidigits,fib").split(",").to_h { [_1, measure(_1)] }
      Bench.print_table(["Workload", *CONTENDERS.keys], results.flat_map { rows(*_1) })
      ["Tracing pidigits, warm", "Tracing pidigits, whole process"].zip(results.fetch("pidigits", [])) do |name, times|
        Bench.print_target(name, times && (times[1] / times[0]), TARGET)
      end
    end

    private

    def rows(workload, figures)
      ["warm", "whole process"].zip(figures).map do |span, (plain, *traced)|
        ["#{workload}, #{span}", format("%.3f s", plain), *traced.map { format("%.2f×", _1 / plain) }]
      end
    end

    # The best warm times of the contenders, then their best whole times.
    def measure(workload)
      rounds = Array.new(Bench.runs) { CONTENDERS.values.map { time(workload, _1) } }
      rounds.transpose.map { _1.transpose.map(&:min) }.transpose
    end

    def time(workload, env)
      Dir.mktmpdir do |folder|
        started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
        out, err, status = Open3.capture3(env, *@command, "-e", DRIVER, "#{ROOT}/bench/workloads/#{workload}",
                                          chdir: folder)
        raise RunFailed, "#{workload}: #{err}" unless status.success? && env.empty? == Dir.empty?(folder)

        [Float(out), Process.clock_gettime(Process::CLOCK_MONOTONIC) - started]
      end
    end
  end
end
