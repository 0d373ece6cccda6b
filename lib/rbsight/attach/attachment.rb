# frozen_string_literal: true

require_relative "../profile/merger"
require_relative "agents"
require_relative "outside"
require_relative "process_tree"

module Rbsight
  module Attach
    # A recording of a running process and its descendants: of each through its agent if that answers, and else from
    # outside.
    class Attachment
      LOOK_EVERY_S = 0.25
      # For a daemon to call, after its parent has gone.
      GRACE_S = 1
      # For an agent to answer, before its process is read from outside; and where that is no way out.
      ANSWER_PATIENCE_S = 1
      START_PATIENCE_S = 10
      STOP_PATIENCE_S = 10
      CUT_PATIENCE_S = 1
      HOW_TO_ADD = 'Add require "rbsight/agent" to the program, or start it with RUBYOPT=-rrbsight/agent'

      def self.open(pid, options, alarms:, complain:, agent: true)
        attachment = new(pid, options, alarms:, complain:, agent:)
        yield attachment.tap(&:start)
      ensure
        attachment&.close
      end

      # A wait ends when one of `alarms` can be read. `complain` gets what goes wrong with single processes.
      def initialize(pid, options, alarms:, complain:, agent:)
        settings = Recording::Options.new(**options.except(:allow_jit_off))
        extra = %i[native calls].find { options[_1] }
        @agents_only = settings.mode == :sample ? ("--#{extra}" if extra) : "#{settings.mode} mode"
        raise ArgumentError, "#{agents_only} needs the agent, so it cannot go with --no-agent" if agents_only && !agent

        @process_tree = ProcessTree.new(pid)
        @outside = Outside.new(settings, complain:)
        folder = @process_tree.folder if agent
        @agents = Agents.new(@process_tree, folder, options, complain:, on_fork: method(:leave_to_agent))
        @wants_agent = agent
        @alarms = alarms
        @complain = complain
        @answered = {}
        @looked_at = @company_at = 0.0
      end

      def pid = @process_tree.pid
      def pids = @agents.started.map(&:pid) | @outside.pids
      def late = @agents.connections.count(&:owes_part?)
      def over? = @agents.open.empty? && @outside.pids.empty? && !@process_tree.alive? && now - @company_at > GRACE_S

      def start
        @agents.listen
        outcome = await_agents(agents_only ? START_PATIENCE_S : ANSWER_PATIENCE_S)
        fault = start_outside unless agents_only
        outcome = await_agents(START_PATIENCE_S - ANSWER_PATIENCE_S) if !agents_only && pids.empty?
        check_started(outcome, fault)
        @following = !agents_only
        explain
      end

      # Returns :late when the time has passed, :done when the processes have ended, or :alarm.
      def wait(seconds) = exchange(seconds) { over? || @agents.tidy }

      # The parts that have been recorded since the last cut.
      def cut
        @agents.connections.each(&:cut)
        parts = @outside.cut
        exchange(CUT_PATIENCE_S, alarms: []) { late.zero? }
        @agents.tidy
        in_order(parts + @agents.take_parts)
      end

      # What has been recorded, or nil. No alarm cuts this short, as that would lose a slow process's profile.
      def stop
        @stopping = true
        @outside.pause
        @agents.open.each { _1.close if @outside.pids.include?(_1.pid) }
        exchange(STOP_PATIENCE_S, alarms: []) { @agents.connections.each(&:stop).none?(&:open?) }
        @agents.tidy
        @agents.give_up
        join(in_order(@outside.cut + @agents.take_parts))
      end

      def close = [@agents, @outside].each(&:close)

      private

      def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

      # What has been asked for that cannot be done from outside.
      attr_reader :agents_only

      # A fork's agent records from the fork on.
      def leave_to_agent(member)
        @answered[member] = true
        @outside.discard(member)
      end

      def await_agents(seconds)
        outcome = exchange(seconds) { @agents.open.all?(&:started?) }
        raise Interrupt if outcome == :alarm && pids.empty?

        refused = @agents.connections.select(&:refusal)
        fatal = refused.find { _1.pid == pid } || (refused.first if pids.empty?)
        raise Error, "process #{fatal.pid} #{fatal.refusal}" if fatal

        outcome
      end

      # Returns the gravest fault.
      def start_outside
        faults = unanswered.to_h { [_1, @outside.add(_1, attempts: Outside::ATTEMPTS)] }.compact
        faults.each { |member, fault| @outside.tell(member, fault) } if pids.any?
        faults.values.grep_v(RubyProcess::Absent).first || faults.values.first
      end

      def unanswered = @process_tree.members.reject { @answered[_1] }

      def check_started(outcome, fault)
        return if pids.any? || @agents.connections.any?(&:started?)
        raise fault || no_agent if @agents.connections.empty?
        raise Error, "process #{pid} ended before it could be recorded" if outcome == :done

        raise Error, "process #{pid} does not answer: it is stopped, or in a C call that is not safe to interrupt. " \
                     "#{fault ? "And rbsight #{fault.message}" : "Sampling without --native needs no answer"}"
      end

      def no_agent
        return Error.new("process #{pid} has ended") unless (user = Procfs.user_of(pid)) && agents_only

        Error.new(if @process_tree.same_user?
                    "process #{pid} has no agent listening in #{Recording::SocketFolder.path}, and #{agents_only} " \
                      "needs one. #{HOW_TO_ADD}"
                  else
                    "process #{pid} belongs to another user, and #{agents_only} needs its agent. Run rbsight as that " \
                      "user: sudo -u '##{user}' rbsight ..."
                  end)
      end

      def explain
        if agents_only && !@answered[pid]
          return @complain.call("process #{pid} has no agent, so only its workers are recorded")
        end
        return unless @outside.pids.any? && @wants_agent

        which = @outside.pids.then { _1.one? ? "process #{_1.first}" : "#{_1.size} processes" }
        @complain.call("reading #{which} from outside, as no agent answers. " \
                       'require "rbsight/agent" would add labels, --native and the other modes')
      end

      # Serves the sockets until the block is true, and returns :done, :late or :alarm.
      def exchange(seconds, alarms: @alarms)
        deadline = now + seconds
        loop do
          receive
          return :done if yield
          return :late unless (left = deadline - now).positive?

          ready = IO.select(alarms + @agents.ios, nil, nil, [left, LOOK_EVERY_S].min)&.first || []
          return :alarm if ready.intersect?(alarms)
        end
      end

      def receive
        @company_at = now if @agents.open.any?
        @agents.receive
        # An agent that answers late takes over from there.
        @agents.connections.select { _1.started? || _1.refusal }.each do |connection|
          @answered[connection.pid] = true
          @outside.finish(connection.pid)
        end
        look if !@stopping && now - @looked_at >= LOOK_EVERY_S
      end

      def look
        @looked_at = now
        @agents.look
        @outside.follow(unanswered) if @following
      end

      def in_order(parts)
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
