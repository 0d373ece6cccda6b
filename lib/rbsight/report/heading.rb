# frozen_string_literal: true

require_relative "memory_notes"

module Rbsight
  module Report
    # The top of every text report: what was recorded and the totals. All else is in Notes, below the table.
    class Heading
      MEASURES = { wall: "wall time", cpu: "CPU time", user: "user CPU time", system: "system CPU time",
                   cycles: "cycles", allocations: "allocated objects", bytes: "allocated bytes",
                   retained_bytes: "retained bytes", retained_objects: "retained objects" }.freeze

      def self.measure(tables) = MEASURES.fetch(tables.measure) { Terminal.safe(_1.name).tr("_", " ") }

      def initialize(view)
        @view = view
        @tables = view.tables
      end

      def write(terminal)
        terminal.line(terminal.paint(Terminal.fit(Terminal.safe(title), terminal.width, keep: :start), :bold))
        terminal.paragraph(totals)
      end

      def title(warnings: tables.losses.size)
        command = tables.meta["command"] || tables.processes.first&.command
        "rbsight #{tables.mode}#{", #{Heading.measure(tables)}" unless tables.sites?}" \
          "#{" (#{Units.plural(warnings, "warning")} below)" if warnings.positive?}: #{command}"
      end

      def totals
        return site_totals if tables.sites?
        return MemoryNotes.new(view).totals(extent) if tables.memory?

        unit = " #{Heading.measure(tables)}" unless tables.unit == "nanoseconds"
        counts = (tables.metrics & (view.filter.estimates? ? [] : %w[calls samples]))
                 .map { ", #{Units.plural(tables.total(_1), _1.chop)}" }.join
        "#{amount(view.whole)}#{unit} in total#{extent}#{counts}; recorded for #{Units.duration(tables.duration_ns)}."
      end

      private

      attr_reader :view, :tables

      def amount(number) = Units.amount(number, tables.unit)

      def site_totals
        after = tables.detail("after_ns").max.to_i
        "Recorded for #{Units.duration(tables.duration_ns)}#{extent}" \
          "#{", after a warm-up of #{Units.duration(after)}" if after.positive?}" \
          "#{", without calls of C methods" if without_c_calls?}. " \
          "#{Units.plural(view.whole, "change")} that can invalidate caches, definitions at boot included."
      end

      def measured_threads
        return tables.threads if tables.sites?

        tables.amount_by(&:thread).filter_map { |thread, sum| tables.threads[thread] if sum.positive? }
      end

      def extent
        counts = { "processes" => tables.processes.map(&:pid).uniq.size,
                   "threads" => tables.count_threads(measured_threads) }
        several = counts.filter_map { |noun, count| "#{Units.count(count)} #{noun}" if count > 1 }
        " over #{several.join(" and ")}" if several.any?
      end

      def without_c_calls? = tables.processes.any? { _1.details["c_calls"] == false }
    end
  end
end
