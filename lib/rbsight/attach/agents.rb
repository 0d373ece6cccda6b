# frozen_string_literal: true

require_relative "connection"

module Rbsight
  module Attach
    # The agents of a process tree. Those that listen are called; a process that is forked meanwhile is recording
    # already, and calls our own socket.
    class Agents
      attr_reader :connections

      # Without a `folder` there are none. `on_fork` gets the id of each process that calls.
      def initialize(process_tree, folder, options, complain:, on_fork:)
        @process_tree = process_tree
        @folder = folder
        @options = options
        @complain = complain
        @on_fork = on_fork
        @connections = []
        @called = {}
        @parts = []
        @complaints = {}
      end

      def open = @connections.select(&:open?)
      def started = open.select(&:started?)
      def ios = [@server, *open].compact

      def listen
        return unless @folder

        remove_socket
        @server = UNIXServer.new(socket_path)
        @server.listen(Socket::SOMAXCONN)
      end

      def receive
        accept_callers
        @connections.each(&:receive)
      end

      # A fork calls us before it listens, so whoever is listed and has not called is not recording for us.
      def look
        return unless @folder

        agents = @process_tree.agents(@folder)
        accept_callers
        connected = open.map(&:pid).each { @process_tree.adopt(_1) }
        agents.reject { connected.include?(_1.pid) || @called.key?(_1.identity) }.each { call(_1) }
      end

      # Lets go of the processes that have ended. Returns nil.
      def tidy
        @connections, closed = @connections.partition(&:open?)
        closed.each do |connection|
          @parts.concat(connection.take_parts, [connection.checkpoint].compact)
          complain(connection, connection.refusal || ("ended before it could send its profile" if connection.lost?))
        end
        nil
      end

      def give_up = @connections.each { give_up_on(_1) }
      def take_parts = @parts.shift(@parts.size) + @connections.flat_map(&:take_parts)

      def close
        [*@connections, @server].compact.each(&:close)
        remove_socket if @server
      end

      private

      def socket_path = File.join(@folder, "#{Process.pid}.client")

      def remove_socket
        File.delete(socket_path)
      rescue Errno::ENOENT
        nil
      end

      def accept_callers
        while @server && (socket = @server.accept_nonblock(exception: false)) != :wait_readable
          @connections << Connection.new(socket).tap { @on_fork.call(_1.pid) }
        end
      end

      def call(agent)
        socket = Socket.new(:UNIX, :STREAM)
        socket.connect_nonblock(Socket.sockaddr_un(agent.path))
        @called[agent.identity] = true
        @connections << Connection.new(socket).tap { _1.start(@options) }
      rescue SystemCallError
        socket&.close # it is stale, or about to listen
      end

      def give_up_on(connection)
        checkpoint = connection.checkpoint
        return complain(connection, "does not answer, and is not in the profile") unless checkpoint

        processes = checkpoint.processes.map do |process|
          process.dup.tap { _1.losses = process.losses.transform_keys("killed_processes" => "silent_processes") }.freeze
        end
        @parts << checkpoint.with(processes: processes)
      end

      def complain(connection, what)
        @complaints[connection.pid] ||= @complain.call("process #{connection.pid} #{what}") || true if what
      end
    end
  end
end
