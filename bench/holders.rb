# frozen_string_literal: true

# What finding the holders costs on a heap of so many objects, beside ObjectSpace.dump_all: holders.rb OBJECTS
require "objspace"
require "tmpdir"
require_relative "../lib/rbsight"

Item = Struct.new(:name, :tags, :owner)

def seconds
  started = Process.clock_gettime(Process::CLOCK_MONOTONIC)
  yield
  Process.clock_gettime(Process::CLOCK_MONOTONIC) - started
end

def peak_bytes = File.read("/proc/self/status")[/^VmHWM:\s+(\d+)/, 1].to_i * 1024

count = Integer(ARGV.fetch(0))
owners = Array.new(1000) { Object.new }
ITEMS = Array.new(count / 4) { [_1, Item.new(_1.to_s, [(_1 + 1).to_s], owners[_1 % 1000])] }.to_h
GC.start
Dir.mktmpdir do |folder|
  File.write("/proc/self/clear_refs", "5") # resets the peak
  before = peak_bytes
  starting = seconds { Rbsight.start(mode: :memory) }
  stopping = seconds { Rbsight.stop.save("#{folder}/profile") }
  added = peak_bytes - before
  dumping = seconds { File.open("#{folder}/dump", "w") { ObjectSpace.dump_all(output: _1) } }
  puts format("%d objects: start %.2f s, stop %.2f s, %d bytes an object, a profile of %d kB; dump_all %.2f s",
              count, starting, stopping, added / count, File.size("#{folder}/profile") / 1000, dumping)
end
