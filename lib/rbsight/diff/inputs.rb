# frozen_string_literal: true

require_relative "../profile/filter"
require_relative "../profile/plumbing"
require_relative "crowding"
require_relative "run"
require_relative "sides"

module Rbsight
  module Diff
    # The profiles on both sides: checked, filtered alike, and with what differs between them besides their figures.
    class Inputs
      Input = Struct.new(:name, :tables)
      # What must be the same, as words for each profile.
      MUST_MATCH = {
        "modes" => ->(tables) { "in #{tables.mode} mode" },
        "measures" => ->(tables) { tables.mode == :memory ? "of memory" : "of #{tables.measure}" },
        "kinds of call" => lambda { |tables|
          tables.processes.any? { _1.details["c_calls"] == false } ? "without C calls" : "with C calls"
        },
        "kinds of frame" => ->(tables) { tables.native? ? "with native frames" : "without native frames" }
      }.freeze
      MAY_DIFFER = {
        "Ruby" => ->(tables) { tables.processes.map { [_1.ruby, *_1.jit].join(" with ") }.uniq.sort.join(", ") },
        "The number of processes" => ->(tables) { tables.processes.map(&:pid).uniq.size.to_s }
      }.freeze

      attr_reader :before, :after, :runs, :sides

      def initialize(before, after, idle: false, **filters)
        @before = before
        @after = after
        check
        @idle_names = []
        filtered = filter(Filter.new(measure: all.first.tables.measure, **filters))
        filtered = without_idle(filtered) unless idle || filters.slice(:thread, :state).any?
        @runs = filtered.map { Run.new(_1) }
        check_amounts
        crowding = all.map { Crowding.new(_1.tables).to_f }.max.to_f
        @sides = Sides.new(before.size, after.size, alternated: alternated?, crowding:, pace_spread: even_out)
      end

      def notes
        differences = MAY_DIFFER.filter_map do |what, describe|
          first, last = [before, after].map { |side| side.map { describe.call(_1.tables) }.uniq.join(" or ") }
          "#{what} was #{first} before, and #{last} after." if first != last
        end
        idle = "Left out: idle threads (#{@idle_names.first(3).join(", ")}); --idle keeps them." if @idle_names.any?
        [*differences, busy_note, idle, *all.flat_map { losses(_1) }].compact
      end

      private

      def all = before + after
      def starts(side) = side.map { |input| input.tables.processes.map(&:started_at_ns).min || 0 }
      def alternated? = starts(before).max > starts(after).min && starts(after).max > starts(before).min

      # Brings all runs to the pace of those before. Returns how much the pace varied, or nil if it is not known.
      def even_out
        paces = Pace.of(runs.map(&:tables))
        return if paces.empty?

        reference = paces.first(before.size).sum(&:mean) / before.size
        runs.each { _1.even_out(reference) }
        Pace.spread(paces)
      end

      def busy_note
        names = all.select { Crowding.new(_1.tables).busy? }.map(&:name)
        return if names.empty?

        advice = " CPU time (record --measure cpu) suffers less." if all.first.tables.measure == :wall
        "The machine was busy during #{names.one? ? names.first : "#{names.size} of the runs"}, so only large " \
          "changes can be told from noise.#{advice}"
      end

      def losses(input)
        input.tables.losses.map { |reason, count| "#{input.name} is incomplete: #{reason.tr("_", " ")}, #{count}." }
      end

      def check
        MUST_MATCH.each do |what, describe|
          kinds = all.uniq { describe.call(_1.tables) }.map { "#{_1.name} is #{describe.call(_1.tables)}" }
          raise Error, "cannot compare profiles of different #{what}: #{kinds.join(", and ")}" if kinds.size > 1
        end
        [before, after].each { check_repeats(_1) }
      end

      def check_repeats(side)
        same = side.group_by { |input| input.tables.processes.map { [_1.pid, _1.started_at_ns] } }.values.find { _1[1] }
        raise Error, "#{same[0].name} and #{same[1].name} are the same run, so they show no spread" if same
      end

      def check_amounts
        empty = runs.index { _1.tables.total(_1.metric).zero? }
        return unless empty && Run::TIMES.include?(runs.first.metric)

        raise Error, "cannot compare #{all[empty].name}: it has no measured time, or none that the filters keep"
      end

      # A method or label that one side lacks may be what changed, but it is likelier to be a mistake.
      def filter(filter)
        all.map do |input|
          filter.apply(Plumbing.new(input.tables).fold)
        rescue Error => e
          raise Error, "#{input.name}: #{e.message}"
        end
      end

      # Only the threads that are idle in every run that has them: one that starts to work is a change.
      def without_idle(filtered)
        idle_ids = filtered.map { Activity.new(_1).idle_thread_ids }
        idle = filtered.zip(idle_ids).map { |tables, ids| ids.map { tables.threads[_1].name } }
        busy = filtered.zip(idle).flat_map { |tables, names| tables.threads.map(&:name) - names }
        @idle_names = idle.flatten.uniq - busy
        filtered.zip(idle_ids).map do |tables, ids|
          dropped = ids.select { @idle_names.include?(tables.threads[_1].name) }
          dropped.empty? ? tables : ContextFilter.new.keep_threads_by_id(tables) { !dropped.include?(_1) }
        end
      end
    end
  end
end
