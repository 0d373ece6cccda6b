# frozen_string_literal: true

require_relative "../analysis/collections"
require_relative "../profile/names"
require_relative "tier_notes"

module Rbsight
  module Report
    # The notes on a sampled profile: states, GC, idle waits and the sampler's own cost.
    class SampleNotes
      STATES = { "running" => "running", "gvl_wait" => "waiting for the GVL", "cpu_wait" => "waiting for a CPU",
                 "blocked" => "blocked or asleep", "gc_mark" => "GC marking", "gc_sweep" => "GC sweeping" }.freeze
      NAMED = 3
      NOTABLE_COST_PERCENT = 5

      def initialize(view)
        @view = view
        @tables = view.tables
      end

      def facts = [states, collections, triggers, *TierNotes.new(view).facts].compact
      def caveats = [idle, fibers, *TierNotes.new(view).caveats, cost].compact

      private

      attr_reader :view, :tables

      def states
        sums = view.activity.by_state
        shares = STATES.filter_map do |state, words|
          "#{Units.percent(sums[state], view.whole)} #{words}" if sums[state]&.positive?
        end
        "#{shares.join(", ")}." if shares.any?
      end

      def gc = @gc ||= Analysis::Collections.new(tables)

      def collections
        return if gc.runs.zero?

        pauses = "#{Units.plural(gc.runs, "collection")}, longest pause #{"about " unless gc.exact?}" \
                 "#{Units.duration(gc.longest_ns)}#{" (both of whole processes)" if view.filter.narrows?}"
        "GC: #{pauses}#{"; #{Units.duration(gc.total_ns)} in these samples" if gc.total_ns.positive?}."
      end

      def triggers
        all = gc.triggers
        whole = all.sum(&:last)
        top = all.first(NAMED).map { |function, time| "#{Model::Names.label(function)} #{Units.percent(time, whole)}" }
        "GC time was triggered by #{top.join(", ")}." if top.any?
      end

      def idle
        times = view.idle_times
        return if times.empty?

        "Left out: #{Units.duration(times.values.sum)} of idle waits " \
          "(#{times.keys.first(NAMED).join(", ")}#{", …" if times.size > NAMED}); --idle keeps them."
      end

      def fibers
        time = tables.amount_by { tables.threads[_1.thread].name }[Analysis::Activity::FIBERS]
        return unless time&.positive?

        "#{Units.duration(time)} is the waits of fibers, which overlap, and are not on the timeline."
      end

      def cost
        cost_ns = tables.detail("cost_ns").sum
        recorded_ns = tables.processes.sum(&:duration_ns)
        biased = tables.processes.any? { _1.details["signals"] == false }
        return unless biased || cost_ns * 100 > recorded_ns * NOTABLE_COST_PERCENT

        intervals = tables.detail("interval_ns").uniq.map { Units.duration(_1).sub(/\.0+ /, " ") }.join(" or ")
        "Sampling #{"up to " if tables.interval_adapts?}every #{intervals} held the program up for at least " \
          "#{Units.percent(cost_ns, recorded_ns)} of its time." \
          "#{" Without signals, samples fall on the next safepoint." if biased}"
      end
    end
  end
end
