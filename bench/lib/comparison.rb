# frozen_string_literal: true

require_relative "../../rakelib/support/gem_set"
require_relative "contenders"
require_relative "suites"
require_relative "support"

module Bench
  # Measures and prints one table of contenders and workloads.
  class Comparison
    # The peer's gems, or nil when they do not install on this Ruby.
    def self.gems_of(peer)
      (@gems ||= {}).fetch(peer) { @gems[peer] = GemSet.named(peer).install }
    rescue GemSet::InstallError
      @gems[peer] = nil
    end

    def initialize(table)
      @table = table
      @workloads = table.workloads & chosen_workloads
      @best = {}
      @failures = {}
    end

    # False when a contender of our own failed to run.
    def run
      puts "### #{@table.title}#{", with YJIT" if @table.yjit}", ""
      return skip("None of the chosen workloads is in this table.") if @workloads.empty?
      return skip("This Ruby has no YJIT.") if @table.yjit && !yjit?

      @workloads.each { |workload| measure(workload) }
      print_results
      @failures.keys.all? { |name, _| CONTENDERS.fetch(name).peer }
    end

    private

    def skip(reason) = true.tap { puts reason, "" }
    def yjit? = system(RbConfig.ruby, "--yjit", "-e", "exit RubyVM::YJIT.enabled?", err: File::NULL)
    def gems(name) = CONTENDERS.fetch(name).peer&.then { |peer| self.class.gems_of(peer) }
    def absent?(name) = CONTENDERS.fetch(name).peer && !gems(name)

    def chosen_workloads
      chosen = ENV["WORKLOADS"]&.split(/[ ,]+/) || WORKLOADS
      abort "WORKLOADS must be among: #{WORKLOADS.join(", ")}" if (chosen - WORKLOADS).any?
      chosen
    end

    # The contenders take turns, so that a slow spell of the machine falls on all of them.
    def measure(workload)
      present = @table.contenders.reject { |name| absent?(name) }
      Bench.runs.times do |round|
        present.rotate(round).each { |name| time(name, workload) unless @failures.key?([name, workload]) }
      end
    end

    def time(name, workload)
      key = [name, workload]
      seconds = Bench.child("time_workload.rb", name, workload, @table.repeat,
                            env: gems(name)&.env || {}, flags: @table.yjit ? ["--yjit"] : [])
      @best[key] = [@best[key], seconds].compact.min
    rescue RunFailed => e
      @best.delete(key)
      @failures[key] = e.message
    end

    def print_results
      rows = @table.contenders.map { |name| [label(name), *@workloads.map { |workload| cell(name, workload) }] }
      Bench.print_table(["Time, as a multiple of plain", *@workloads], rows)
      @table.targets.each { |target| Bench.print_target(describe(target), score(target), target.limit) }
      @failures.each_value { |message| puts "- Failed: #{message}" }
      puts
    end

    def label(name) = gems(name) ? "#{name} (#{gems(name).version_of(CONTENDERS.fetch(name).peer)})" : name

    def cell(name, workload)
      return "absent" if absent?(name)
      return format("%.0f ms", @best[[name, workload]] * 1000) if name == "plain" && @best[[name, workload]]

      multiple(name, workload)&.then { |value| format("%.2f", value) } || "failed"
    end

    def multiple(name, workload)
      time, plain = @best.values_at([name, workload], ["plain", workload])
      time / plain if time && plain
    end

    def describe(target)
      quantity = target.rival ? "added time over that of #{target.rival}" : "time over plain"
      "#{target.contender}: #{quantity} on #{target.workloads.join(", ")}"
    end

    def score(target)
      ratios = target.workloads.map { |workload| ratio(target, workload) }
      ratios.reduce(:*)**(1.0 / ratios.size) if ratios.all?
    end

    # Noise can make added time negative. Counting it as 1% keeps one such run from zeroing a geometric mean.
    def ratio(target, workload)
      own = multiple(target.contender, workload)
      return own unless own && target.rival

      multiple(target.rival, workload)&.then { |rival| [own - 1, 0.01].max / [rival - 1, 0.01].max }
    end
  end
end
