# frozen_string_literal: true

require_relative "../profile/merger"
require_relative "connection"
require_relative "process_tree"

module Rbsight
  module Attach
    # A recording of a running process and its descendants. Those that have an agent are called; one that is forked
    # meanwhile is recording already, and calls our own socket.
    class Attachment
      LOOK_EVERY_S = 0.25
      # For a daemon to call, after its parent has gone.
      GRACE_S = 1
      START_PATIENCE_S = 10
      STOP_PATIENCE_S = 10
      CUT_PATIENCE_S = 1

      def self.open(pid, options, alarms:, complain:)
        attachment = new(pid, options, alarms:, complain:)
        yield attachment.tap(&:start)
      ensure
        attachment&.close
      end

      # A wait ends when one of `alarms` can be read. `complain` gets what goes wrong with single processes.
      def initialize(pid, options, alarms:, complain:)
        @process_tree = ProcessTree.new(pid)
        @options = options
        @alarms = alarms
        @complain = complain
        @connections = []
        @called = {}
        @parts = []
        @complaints = {}
        @looked_at = @company_at = 0.0
      end

      def pid = @process_tree.pid
      def pids = @connections.select { _1.open? && _1.started? }.map(&:pid).uniq
      def late = @connections.count(&:owes_part?)
      def over? = @connections.none?(&:open?) && !@process_tree.alive? && now - @company_at > GRACE_S

      def start
        listen
        look_for_agents
        raise @process_tree.no_agent if @connections.empty?

        answered = exchange(START_PATIENCE_S) { @connections.all? { _1.started? || !_1.open? } }
        check_started(answered)
        return if @connections.any? { root?(_1) }

        @complain.call("process #{pid} has no agent, so only its workers are recorded")
      end

      # Returns :late when the time has passed, :done when the processes have ended, or :alarm.
      def wait(seconds) = exchange(seconds) { over? || tidy }

      # The parts that have been recorded since the last cut.
      def cut
        @connections.each(&:cut)
        exchange(CUT_PATIENCE_S, alarms: []) { @connections.none?(&:owes_part?) }
        tidy
        take_parts
      end

      # What has been recorded, or nil. No alarm cuts this short, as that would lose a slow process's profile.
      def stop
        @stopping = true
        exchange(STOP_PATIENCE_S, alarms: []) { @connections.each(&:stop).none?(&:open?) }
        tidy
        @connections.each { give_up_on(_1) }
        join(take_parts)
      end

      def close
        [*@connections, @server].compact.each(&:close)
        remove_socket if @server
      end

      private

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
      def root?(connection) = connection.pid == pid
      def socket_path = File.join(@process_tree.folder, "#{Process.pid}.client")

      def listen
        remove_socket
        @server = UNIXServer.new(socket_path)
        @server.listen(Socket::SOMAXCONN)
      end

      def remove_socket
        File.delete(socket_path)
      rescue Errno::ENOENT
        nil
      end

      def check_started(answered)
        refused = @connections.select(&:refusal)
        fatal = refused.find { root?(_1) } || (refused.first if @connections.none?(&:started?))
        raise Error, "process #{fatal.pid} #{fatal.refusal}" if fatal
        return if @connections.any?(&:started?)
        raise Interrupt if answered == :alarm
        raise Error, "process #{pid} ended before it could be recorded" if answered == :done

        raise Error, "process #{pid} does not answer: it is stopped, or in a C call that is not safe to interrupt"
      end

      # Serves the sockets until the block is true, and returns :done, :late or :alarm.
      def exchange(seconds, alarms: @alarms)
        deadline = now + seconds
        loop do
          receive
          return :done if yield
          return :late unless (left = deadline - now).positive?

          return :alarm if readable(alarms, [left, LOOK_EVERY_S].min).intersect?(alarms)
        end
      end

      def readable(alarms, seconds)
        IO.select(alarms + [@server, *@connections.select(&:open?)], nil, nil, seconds)&.first || []
      end

      def receive
        @company_at = now if @connections.any?(&:open?)
        accept_callers
        @connections.each(&:receive)
        look_for_agents if !@stopping && now - @looked_at >= LOOK_EVERY_S
      end

      def accept_callers
        while (socket = @server.accept_nonblock(exception: false)) != :wait_readable
          @connections << Connection.new(socket)
        end
      end

      # A fork calls us before it listens, so whoever is listed and has not called is not recording for us.
      def look_for_agents
        @looked_at = now
        agents = @process_tree.agents
        accept_callers
        connected = @connections.select(&:open?).map(&:pid).each { @process_tree.adopt(_1) }
        agents.reject { connected.include?(_1.pid) || @called.key?(_1.identity) }.each { call(_1) }
      end

      def call(agent)
        socket = Socket.new(:UNIX, :STREAM)
        socket.connect_nonblock(Socket.sockaddr_un(agent.path))
        @called[agent.identity] = true
        @connections << Connection.new(socket).tap { _1.start(@options) }
      rescue SystemCallError
        socket&.close # it is stale, or about to listen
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

      def take_parts
        parts = @parts.shift(@parts.size) + @connections.flat_map(&:take_parts)
        parts.sort_by { |part| part.processes.first.then { [_1.pid == pid ? 0 : 1, _1.started_at_ns] } }
      end

      def join(parts)
        return if parts.empty?

        tables = parts.one? ? parts.first : Model::Merger.new(parts).merge
        main = tables.processes.first.pid
        tables.with(processes: tables.processes.map { |row| row.dup.tap { _1.main = row.pid == main }.freeze })
      end
    end
  end
end
