# frozen_string_literal: true

require_relative "run"

module Rbsight
  module Diff
    # The runs on both sides, checked, and what differs between them besides their figures.
    class Inputs
      # What must be the same, as words for each profile.
      MUST_MATCH = {
        "modes" => ->(tables) { "in #{tables.mode} mode" },
        "measures" => ->(tables) { tables.memory? ? "of memory" : "of #{tables.measure}" },
        "kinds of call" => lambda { |tables|
          tables.processes.any? { _1.details["c_calls"] == false } ? "without C calls" : "with C calls"
        },
        "options" => ->(tables) { tables.counts? ? "recorded with --calls" : "recorded without --calls" },
        "kinds of frame" => ->(tables) { tables.native? ? "with native frames" : "without native frames" }
      }.freeze
      MAY_DIFFER = {
        "Ruby" => ->(tables) { tables.processes.map { [_1.ruby, *_1.jit].join(" with ") }.uniq.sort.join(", ") },
        "The number of processes" => ->(tables) { tables.processes.map(&:pid).uniq.size.to_s }
      }.freeze

      # `filters` are the flags that the runs were filtered by, as they were typed.
      attr_reader :before, :after, :filters

      def initialize(before, after, filters = [])
        @before = before
        @after = after
        @filters = filters
        MUST_MATCH.each do |what, describe|
          kinds = runs.uniq { describe.call(_1.recorded) }.map { "#{_1.name} is #{describe.call(_1.recorded)}" }
          raise Error, "cannot compare profiles of different #{what}: #{kinds.join(", and ")}" if kinds.size > 1
        end
        [before, after].each { check_repeats(_1) }
      end

      def runs = before + after
      def metrics = [before.first.metrics.first] | runs.map(&:metrics).reduce(:&).to_a
      def in_turns? = starts(before).max > starts(after).min && starts(after).max > starts(before).min

      def notes
        differences = MAY_DIFFER.filter_map do |what, describe|
          first, last = [before, after].map { |side| side.map { describe.call(_1.recorded) }.uniq.sort.join(" or ") }
          "#{what} was #{first} before, and #{last} after." if first != last
        end
        differences + runs.uniq { [_1.name, _1.recorded.losses.keys] }.flat_map { losses(_1) }
      end

      private

      def starts(side) = side.map { |run| run.recorded.processes.map(&:started_at_ns).min || 0 }

      def losses(run)
        run.recorded.losses.map { |reason, count| "#{run.name} is incomplete: #{reason.tr("_", " ")}, #{count}." }
      end

      def check_repeats(side)
        same = side.group_by { |run| run.recorded.processes.map { [_1.pid, _1.started_at_ns] } }.values.find { _1[1] }
        raise Error, "#{same[0].name} and #{same[1].name} are the same run, so they show no spread" if same
      end
    end
  end
end
