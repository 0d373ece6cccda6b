# frozen_string_literal: true

require_relative "../recording/socket_folder"
require_relative "procfs"

module Rbsight
  module Attach
    # A running process and its descendants, and the sockets of those that have an agent.
    class ProcessTree
      Agent = Struct.new(:pid, :path, :identity)

      attr_reader :pid

      def initialize(pid)
        raise Error, "looking into a running process needs Linux" unless Native.watches_threads?
        raise Error, "there is no process #{pid}" unless Procfs.parent_of(pid)

        # As `top -H` shows them, a thread's id stands for its process.
        @pid = Procfs.status(pid, "Tgid").first&.to_i || pid
        @members = [@pid]
      end

      def alive? = !Procfs.parent_of(pid).nil?
      def same_user? = Procfs.user_of(pid) == Process.euid

      # Those that live now. One that has been seen stays a member when its parent ends.
      def members = @members = Procfs.with_descendants(@members)

      # A daemon is nobody's descendant.
      def adopt(member) = @members |= [member]

      # Where the agents listen, or nil if none can be reached. A service may have a /tmp of its own.
      def folder
        return unless same_user?

        own = Recording::SocketFolder.path
        its = "/proc/#{pid}/root#{own}"
        folder = File.directory?(its) && !File.identical?(its, own) ? its : own
        status = File.lstat(folder)
        return folder if status.directory? && status.owned? && status.mode.nobits?(0o077)

        raise Error, "#{own} is not a private folder of this user, so its sockets cannot be trusted. " \
                     "--no-agent does without them"
      rescue Errno::ENOENT
        nil
      end

      def agents(folder)
        Dir.glob("*.sock", base: folder).filter_map do |name|
          path = File.join(folder, name)
          status = File.lstat(path)
          Agent.new(name.to_i, path, [name, status.ino, status.ctime]) if member?(name.to_i)
        rescue Errno::ENOENT
          nil
        end
      end

      private

      def member?(candidate)
        candidate = Procfs.parent_of(candidate) until candidate.nil? || candidate.zero? || @members.include?(candidate)
        @members.include?(candidate)
      end
    end
  end
end
