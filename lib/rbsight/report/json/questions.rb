# frozen_string_literal: true

require_relative "../../analysis/requires"
require_relative "../../analysis/tails"
require_relative "../../analysis/waits"

module Rbsight
  module Report
    module Json
      # The JSON fields of the reports on slow entries, waits and loaded files.
      class Questions
        SLOWEST = 100

        def initialize(view)
          @view = view
          @tables = view.tables
        end

        def to_h = { **(view.latencies.any? ? { slowest:, tails: } : {}), **waits, **requires }

        private

        attr_reader :view, :tables

        def analysis = @analysis ||= Analysis::Tails.new(view.unfiltered)
        def parts(list) = list.map { |kind, line, time| { kind:, **line.to_h, total_ns: time } }

        def slowest
          view.slowest_entries(SLOWEST).map do |entry|
            { key: entry.key, value: entry.value, duration_ns: entry.max_ns,
              parts: parts(analysis.split(entry).sort_by { -_1.last }.map(&:flatten)) }
          end
        end

        def tails
          view.latencies.filter_map { analysis.of(_1) }.sort_by { -_1.excess_ns }.map do |tail|
            { key: tail.latencies.key, value: tail.latencies.value, count: tail.slowest.times,
              excess_ns: tail.excess_ns, parts: parts(tail.parts) }
          end
        end

        # Idle waits are left out, as in the text report.
        def waits
          return {} unless tables.samples?

          found = Analysis::Waits.new(Analysis::Activity.without_idle(tables), view.unfiltered)
          rows = view.limited(found.to_a).map do |row|
            holders = found.holders(row).map do |one|
              { **one.line.to_h, kind: one.cause, label: one.unit, total_ns: one.total_ns }
            end
            { kind: row.kind, **row.line.to_h, total_ns: row.total_ns, holders: }
          end
          { waits: rows, deadlocks: found.deadlocks.map do |cycle|
            cycle.map do |thread, line|
              { thread:, **line.to_h }
            end
          end }
        end

        def requires
          return {} if tables.sites?

          suffix = tables.amount == "time" ? "ns" : tables.amount
          rows = view.limited(Analysis::Requires.new(Analysis::Activity.without_idle(tables)).to_a).map do |node|
            gem = Analysis::Places.gem_of(node.file)
            { file: node.file, parent: node.parent, gem: (gem unless gem == Analysis::Places::APP),
              "self_#{suffix}": node.own, "total_#{suffix}": node.total }
          end
          rows.empty? ? {} : { requires: rows }
        end
      end
    end
  end
end
