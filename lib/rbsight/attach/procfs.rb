# frozen_string_literal: true

module Rbsight
  module Attach
    # What /proc says of processes. For one that has ended, the answers are nil or empty.
    module Procfs
      class << self
        def read(pid, name)
          File.binread("/proc/#{pid}/#{name}")
        rescue SystemCallError
          nil
        end

        def parent_of(pid) = stat(pid).then { |state, parent| parent.to_i if state && state != "Z" }
        def stopped?(pid) = %w[T t].include?(stat(pid).first)
        def status(pid, field) = read(pid, "status").to_s[/^#{field}:\s*(.*)/, 1].to_s.split
        def user_of(pid) = status(pid, "Uid")[1]&.to_i
        def command_of(pid) = read(pid, "cmdline").to_s.split("\0").reject(&:empty?)

        # The processes, and after them all that descend from them. rbsight itself is left out.
        def with_descendants(pids)
          children = children_finder
          found = pids.select { parent_of(_1) }
          found.each { found.concat(children.call(_1).sort - found - [Process.pid]) }
        end

        # In nanoseconds of the epoch. The kernel counts from the boot, in hundredths of a second.
        def started_at_ns(pid)
          age_ns = Process.clock_gettime(Process::CLOCK_BOOTTIME, :nanosecond) - (stat(pid)[19].to_i * 10_000_000)
          Process.clock_gettime(Process::CLOCK_REALTIME, :nanosecond) - age_ns
        end

        private

        # The fields after the name, which may hold anything.
        def stat(pid) = read(pid, "stat").to_s.rpartition(") ").last.split

        # Not every kernel lists a thread's children. Reading every process's parent takes much longer.
        def children_finder
          if File.exist?("/proc/thread-self/children")
            ->(pid) { Dir.glob("task/*/children", base: "/proc/#{pid}").flat_map { numbers_in(pid, _1) } }
          else
            by_parent = Dir.glob("[0-9]*", base: "/proc").map(&:to_i).group_by { parent_of(_1) }
            ->(pid) { by_parent.fetch(pid, []) }
          end
        end

        def numbers_in(pid, name) = read(pid, name).to_s.split.map(&:to_i)
      end
    end
  end
end
