# frozen_string_literal: true

require_relative "support"

module Bench
  # Measures costs of a percent or so on a machine whose speed drifts by far more. Forks of one warm process take short
  # turns on one core, each stopped during the others' turns. A turn counts the CPU time of all the fork's threads.
  class Turns
    # `requests` and `replies` are pipes.
    Fork = Struct.new(:pid, :requests, :replies, :greeting)

    # `starters` has a block for each contender, which its fork calls first. `prepare` is called next, and what it
    # returns becomes the fork's greeting. `work` is what a fork does when it is asked to.
    def initialize(starters, prepare: -> { "ready" }, work: nil)
      system("taskset", "-apc", (Etc.nprocessors - 1).to_s, Process.pid.to_s, out: File::NULL, exception: true)
      @forks = starters.transform_values { start(_1, prepare, work) }
    end

    # For each contender but the first, the quartiles of its time over the first's. The block makes a fork work.
    def run(rounds, warm_up: rounds / 5, &)
      all = Array.new(warm_up + rounds) { @forks.to_a.shuffle.to_h.transform_values { turn(_1, &) } }.drop(warm_up)
      plain, *others = @forks.keys
      others.to_h do |name|
        ratios = all.map { _1[name] / _1[plain] }.sort
        [name, [1, 2, 3].map { ratios[rounds * _1 / 4] }]
      end
    end

    def ask(fork) = fork.requests.puts.then { fork.replies.gets or raise RunFailed, "a fork has died" }
    def close = @forks.each_value { Process.kill(:KILL, _1.pid) && Process.wait(_1.pid) }

    private

    def start(starter, prepare, work)
      (asked, requests), (replies, answer) = Array.new(2) { IO.pipe }
      pid = fork do
        starter.call
        answer.puts(prepare.call)
        answer.puts(work.call && nil) while asked.gets
      end
      [asked, answer].each(&:close)
      Fork.new(pid, requests, replies, replies.gets).tap { Process.kill(:STOP, pid) }
    end

    # The kernel's MAKE_PROCESS_CPUCLOCK.
    def cpu_seconds(pid) = Process.clock_gettime((~pid << 3) | 2)

    def turn(fork)
      before = cpu_seconds(fork.pid)
      Process.kill(:CONT, fork.pid)
      yield fork
      Process.kill(:STOP, fork.pid)
      Process.wait(fork.pid, Process::WUNTRACED)
      cpu_seconds(fork.pid) - before
    end
  end
end
