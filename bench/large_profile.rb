# frozen_string_literal: true

# Traces a program with about NODES distinct call paths, and prints what each step cost as JSON.
#
#   large_profile.rb NODES
require "json"
require "rbsight"
require "stringio"
require "tmpdir"

# Methods that each call two others until their budget of calls is spent, so every call takes a new path.
class Branches
  COUNT = 1000

  COUNT.times do |index|
    class_eval <<~RUBY, __FILE__, __LINE__ + 1
      def branch#{index}(budget)                                      # def branch0(budget)
        half = budget / 2                                             #   half = budget / 2
        rest = budget - 1 - half                                      #   rest = budget - 1 - half
        branch#{((index * 2) + 1) % COUNT}(half) if half > 0          #   branch1(half) if half > 0
        branch#{((index * 2) + 2) % COUNT}(rest) if rest > 0          #   branch2(rest) if rest > 0
      end                                                             # end
    RUBY
  end
end

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

def resident_bytes
  status = "/proc/self/status"
  kilobytes = File.exist?(status) ? File.read(status)[/^VmRSS:\s*(\d+)/, 1] : `ps -o rss= -p #{Process.pid}`
  Integer(kilobytes) * 1024
end

def timed(results, step)
  started = now
  yield.tap { results[step] = now - started }
end

nodes = Integer(ARGV.fetch(0))
Branches.new.branch0(nodes)
GC.start

before = resident_bytes
growth = stopping = nil
profile = Rbsight.profile(mode: :trace, c_calls: false) do
  Branches.new.branch0(nodes)
  growth = resident_bytes - before
  stopping = now
end
results = { stop: now - stopping, nodes: profile.node_count, bytes_per_node: growth.fdiv(profile.node_count) }
abort "the profile has #{profile.node_count} nodes, not #{nodes}" if profile.node_count < nodes

Dir.mktmpdir("rbsight-bench") do |directory|
  path = File.join(directory, "large.rbsight")
  timed(results, :save) { profile.save(path) }
  loaded = timed(results, :load) { Rbsight::Profile.load(path) }
  timed(results, :flat) { loaded.report(:flat, StringIO.new) }
  results[:file_bytes] = File.size(path)
end
puts JSON.generate(results)
