# frozen_string_literal: true

require_relative "../recording/socket_folder"

module Rbsight
  module Attach
    # A running process and its descendants, and the sockets of those that have an agent.
    class ProcessTree
      Agent = Struct.new(:pid, :path, :identity)
      HOW_TO_ADD = 'Add require "rbsight/agent" to the program, or start it with RUBYOPT=-rrbsight/agent'

      attr_reader :pid, :folder

      def initialize(pid)
        raise Error, "attaching needs Linux" unless Native.watches_threads?

        @pid = pid
        @members = [pid]
        check_process
        @folder = find_folder
      end

      def alive? = !parent_of(pid).nil?

      def no_agent
        Error.new("process #{pid} has no agent listening in #{Recording::SocketFolder.path}. #{HOW_TO_ADD}")
      end

      # A daemon is nobody's descendant.
      def adopt(member) = @members |= [member]

      def agents
        Dir.glob("*.sock", base: folder).filter_map do |name|
          path = File.join(folder, name)
          status = File.lstat(path)
          Agent.new(name.to_i, path, [name, status.ino, status.ctime]) if member?(name.to_i)
        rescue Errno::ENOENT
          nil
        end
      end

      private

      def check_process
        raise Error, "there is no process #{pid}" unless alive?

        uid = File.binread("/proc/#{pid}/status")[/^Uid:\s+\d+\s+(\d+)/, 1].to_i
        return if uid == Process.euid

        raise Error, "process #{pid} belongs to another user. Run rbsight as that user: sudo -u '##{uid}' rbsight ..."
      end

      # A service may have a /tmp of its own.
      def find_folder
        own = Recording::SocketFolder.path
        its = "/proc/#{pid}/root#{own}"
        folder = File.directory?(its) && !File.identical?(its, own) ? its : own
        status = File.lstat(folder)
        return folder if status.directory? && status.owned? && status.mode.nobits?(0o077)

        raise Error, "#{own} is not a private folder of this user, so its sockets cannot be trusted"
      rescue Errno::ENOENT
        raise no_agent
      end

      def member?(candidate)
        candidate = parent_of(candidate) until candidate.nil? || candidate.zero? || @members.include?(candidate)
        @members.include?(candidate)
      end

      # nil for a process that has ended.
      def parent_of(child)
        state, parent = File.binread("/proc/#{child}/stat").rpartition(") ").last.split
        parent.to_i unless state == "Z"
      rescue SystemCallError
        nil
      end
    end
  end
end
