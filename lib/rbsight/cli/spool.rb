# frozen_string_literal: true

require "fileutils"
require "tmpdir"
require_relative "../profile/merger"

module Rbsight
  class CLI
    # The private folder in which each process of a command leaves its profile.
    class Spool
      RENAME_TRIES = 100

      def self.open(output)
        spool = new(output)
        yield spool
      ensure
        spool&.close
      end

      def initialize(output)
        @output = output
        @root = Recording::OutputPath.absolute(Dir.mktmpdir("rbsight"))
        @open = File.join(@root, "open")
        @closed = File.join(@root, "closed")
        Dir.mkdir(@open)
      end

      def env = { "RBSIGHT_SPOOL" => @open, "RBSIGHT_COLLECTOR" => Process.pid.to_s, "RBSIGHT_OUTPUT" => @output }

      # One profile of all that has been saved, or nil. Yields a message for each part that cannot be used.
      # After the rename, a process that is still running finds the folder gone and saves a file of its own.
      def collect(child, &)
        close_to_writers
        parts = Dir.glob("*.rbsight", base: @closed).filter_map { read(File.join(@closed, _1), &) }
        parts = parts.reject { checkpoint_of_running_process?(_1) }.sort_by { _1.processes.first.started_at_ns }
        Profile.from_tables(describe(parts.one? ? parts.first : Model::Merger.new(parts).merge, child)) if parts.any?
      end

      # Leaves the parts for the user, and says where.
      def keep
        @kept = true
        @closed
      end

      def close = (FileUtils.rm_rf(@root) unless @kept)

      private

      # Windows refuses while a process is writing into the folder.
      def close_to_writers(tries = RENAME_TRIES)
        File.rename(@open, @closed)
      rescue Errno::EACCES
        raise if (tries -= 1).zero?

        sleep 0.05
        retry
      end

      def read(path)
        Profile.load(path).tables
      rescue FormatError => e
        yield e.message
        nil
      end

      def checkpoint_of_running_process?(part)
        part.losses.key?("killed_processes") && running?(part.processes.first.pid)
      end

      def running?(pid)
        Process.kill(0, pid)
        !(Recording::Support.linux? && zombie?(pid))
      rescue SystemCallError
        false
      end

      def zombie?(pid) = File.exist?("/proc/#{pid}/stat") && File.binread("/proc/#{pid}/stat").match?(/\) Z [^)]*\z/)

      # If the command was a shell or make, the first Ruby that it started stands in as the main process.
      def describe(tables, child)
        pids = tables.processes.map(&:pid)
        main = pids.include?(child.pid) ? child.pid : pids.first
        processes = tables.processes.map { |process| process.dup.tap { _1.main = process.pid == main }.freeze }
        meta = tables.meta.merge("command" => child.description, "outcome" => ("failed" if child.failed?))
        tables.with(processes: processes, meta: meta.compact)
      end
    end
  end
end
