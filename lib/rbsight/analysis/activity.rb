# frozen_string_literal: true

require_relative "../profile/tables"
require_relative "wait_places"

module Rbsight
  module Analysis
    # Decides which waits of a sampled profile are idle: those of a worker that waits for work, of a helper thread, and
    # of a join on what is itself shown. Nothing under a label is idle, and in doubt a wait is not. docs/reports.md has
    # the rule in words. It needs the whole profile, so ask before filtering.
    class Activity
      WAITING = %w[gvl_wait cpu_wait blocked].freeze
      # The row of the fibers that wait under a scheduler.
      FIBERS = "waiting fibers"
      SERVER_LABELS = %w[route job].freeze
      # One thread's time outside labels at one kind of place.
      Wait = Struct.new(:id, :thread, :place, :time)

      # The context of idle waits. It stays one through every filter.
      class Idle < Model::Context
      end

      class << self
        def idle?(context) = context.is_a?(Idle)
        def server?(tables) = tables.contexts.any? { _1.labels.keys.intersect?(SERVER_LABELS) }

        # Takes tables that were #marked, and perhaps filtered since.
        def without_idle(tables)
          return tables unless tables.contexts.any?(Idle)

          count = -1
          ids = Column.from(tables.contexts.map { idle?(_1) ? -1 : count += 1 })
          tables.with(contexts: tables.contexts.grep_v(Idle)).remap("context", ids)
        end
      end

      def initialize(tables, server: Activity.server?(tables))
        @tables = tables
        @server = server
      end

      def by_state = tables.amount_by(&:state).except(nil)

      # The same profile, with its idle waits in contexts of their own, for which .idle? is true.
      def marked
        return tables unless tables.samples? && tables.measure == :wall

        idle = waits.group_by { process_of(_1.thread) }.flat_map { |process, some| idle_among(some, process) }
        idle.empty? ? tables : move(idle)
      end

      def without_idle = Activity.without_idle(marked)

      private

      attr_reader :tables

      def process_of(thread) = tables.threads[thread].process
      def main?(thread) = tables.threads[thread].number == 1
      def totals = @totals ||= tables.amount_by(&:thread)
      def running = @running ||= tables.amount_by { _1.thread unless WAITING.include?(_1.state) }
      def threads_of(process) = (@threads ||= totals.keys.group_by { process_of(_1) }).fetch(process)
      def fibers?(thread) = tables.threads[thread].name == FIBERS
      def hardly_runs?(thread) = !main?(thread) && !fibers?(thread) && running[thread] * 100 <= totals[thread]

      # A helper thread that an initializer starts inherits its label, but does none of its work.
      def unlabelled?(context)
        context.labels.empty? || (context.labels.keys == ["initializer"] && !main?(context.thread))
      end

      # A thread that waits for a CPU has work to do, which matters unless it is a helper's.
      def may_be_idle?(context)
        return false unless WAITING.include?(context.state) && unlabelled?(context)

        context.state != "cpu_wait" || hardly_runs?(context.thread)
      end

      # For each row, a number for its thread and place, or -1 if it is no wait outside labels.
      def wait_ids(rows)
        threads = Column.from(tables.contexts.map { may_be_idle?(_1) ? _1.thread : -1 }).take(rows.fetch("context"))
        places = (@places ||= WaitPlaces.new(tables).ids).take(rows.fetch("stack"))
        threads.at_least(0).choose((threads * WaitPlaces::ALL.size) + places, -1)
      end

      def waits
        ids = wait_ids(tables.measurements)
        groups, firsts = ids.number_pairs(ids)
        times = tables.measurements.fetch("time").sum_by(groups, firsts.size)
        ids.take(firsts).to_a.each_with_index.filter_map do |id, group|
          thread, place = id.divmod(WaitPlaces::ALL.size)
          Wait.new(id, thread, WaitPlaces::ALL.fetch(place), times[group]) if id >= 0
        end
      end

      def idle_among(waits, process)
        joins, others = waits.partition { _1.place.call == :join }
        unawaited = unawaited?(waits, process)
        idle = others.select do |wait|
          waits_for_work?(wait) || helper?(wait, unawaited) || child_shown?(wait, process) || fibers_shown?(wait)
        end
        with_joins(idle, joins, process)
      end

      def with_joins(idle, joins, process)
        return idle + joins if @server || library_pool?(joins, idle) || threads_shown?(joins, idle, process)

        # What the application joined is then among its threads that seemed idle.
        idle.select! { _1.place.code == :library }
        threads_shown?(joins, idle, process) ? idle + joins : idle
      end

      def waits_for_work?(wait)
        place = wait.place
        return false unless %i[queue sleep io event_loop].include?(place.call)
        return true if @server && place.code == :library
        return false if main?(wait.thread)
        return place.outer || place.call == :queue if place.code == :library

        place.call == :queue && place.code == :app && place.outer
      end

      def helper?(wait, unawaited)
        place = wait.place
        return false unless hardly_runs?(wait.thread)
        return true if place.call == :sleep && place.looped && place.outer

        (@server || unawaited) && %i[queue sleep io event_loop unknown].include?(place.call)
      end

      # Whether the main thread did work of its own, and hardly waited for another thread.
      def unawaited?(waits, process)
        main = threads_of(process).find { main?(_1) } or return false
        awaiting = waits.select { _1.thread == main && %i[join queue].include?(_1.place.call) }.sum(&:time)
        running[main] * 20 > totals[main] && awaiting * 50 < totals[main]
      end

      # A server without labels, whose main thread joins its pool.
      def library_pool?(joins, idle)
        joins.all? { _1.place.code == :library } && idle.any? { _1.place.call == :queue } &&
          idle.all? { _1.place.code == :library }
      end

      # A sample does not say which thread is joined, so it is enough that the others show half as much time.
      def threads_shown?(joins, idle, process)
        joiner, longest = joins.group_by(&:thread).transform_values { _1.sum(&:time) }.max_by(&:last)
        return true unless longest

        shown = (threads_of(process) - [joiner]).sum { totals[_1] } -
                (idle + joins).reject { _1.thread == joiner }.sum(&:time)
        shown * 2 >= longest || longest * 50 < totals[joiner]
      end

      def child_shown?(wait, process)
        return false unless wait.place.call == :child && tables.processes[process].main

        tables.processes.reject(&:main).sum(&:duration_ns) * 2 >= wait.time
      end

      def fibers_shown?(wait)
        return false if wait.place.call != :event_loop || fibers?(wait.thread)

        threads_of(process_of(wait.thread)).any? { fibers?(_1) }
      end

      def move(idle)
        threads = idle.map(&:thread).tally
        contexts = tables.contexts.dup
        twins = Column.from(tables.contexts.map do |context|
          wanted = threads.key?(context.thread) && may_be_idle?(context)
          wanted ? (contexts << Idle.new(*context.to_a).freeze).size - 1 : -1
        end)
        ids = Column.from(idle.map(&:id))
        tables.with(contexts:, measurements: moved(tables.measurements, ids, twins),
                    timeline: moved(tables.timeline, ids, twins))
      end

      def moved(rows, ids, twins)
        flags = ids.at_least(0).sum_by(ids, tables.threads.size * WaitPlaces::ALL.size)
        contexts = rows.fetch("context")
        rows.merge("context" => flags.take(wait_ids(rows)).at_least(1).choose(twins.take(contexts), contexts))
      end
    end
  end
end
