# frozen_string_literal: true

require_relative "../analysis/collections"
require_relative "tier_notes"

module Rbsight
  module Report
    # The lines that head the report of a sampled profile: states, GC, idle threads and the sampler's own cost.
    class SampleNotes
      STATES = { "running" => "running", "gvl_wait" => "waiting for the GVL", "blocked" => "blocked or asleep",
                 "gc_mark" => "GC marking", "gc_sweep" => "GC sweeping" }.freeze
      NAMED = 3

      def initialize(view)
        @view = view
        @tables = view.tables
      end

      def to_a = [states, collections, triggers, *TierNotes.new(view).to_a, idle, cost].compact

      private

      attr_reader :view, :tables

      def states
        sums = view.activity.by_state
        shares = STATES.filter_map do |state, words|
          "#{Units.percent(sums[state], view.whole)} #{words}" if sums[state]&.positive?
        end
        "#{shares.join(", ")}." if shares.any?
      end

      def gc = @gc ||= Collections.new(tables)

      def collections
        return if gc.runs.zero?

        about = "about " unless gc.exact?
        "GC: #{Units.plural(gc.runs, "collection")}, #{about}#{Units.duration(gc.total_ns)} in all, longest pause " \
          "#{about}#{Units.duration(gc.longest_ns)}#{" (whole processes)" if view.filter.narrows?}."
      end

      def triggers
        all = gc.triggers
        whole = all.sum(&:last)
        top = all.first(NAMED).map { |function, time| "#{function.name} #{Units.percent(time, whole)}" }
        "GC time was triggered by #{top.join(", ")}." if top.any?
      end

      def idle
        times = view.idle_times
        return if times.empty?

        "Left out: #{Units.duration(times.values.sum)} of idle waits " \
          "(#{times.keys.first(NAMED).join(", ")}#{", …" if times.size > NAMED}); --idle keeps them."
      end

      def cost
        cost = Units.percent(tables.detail("cost_ns").sum, tables.processes.sum(&:duration_ns))
        intervals = tables.detail("interval_ns").uniq.map { Units.duration(_1).sub(/\.0+ /, " ") }.join(" or ")
        biased = tables.processes.any? { _1.details["signals"] == false }
        "Sampling every #{intervals} held the program up for at least #{cost} of its time." \
          "#{" Without signals, samples fall on the next safepoint." if biased}"
      end
    end
  end
end
