# frozen_string_literal: true

require_relative "../../analysis/groups"
require_relative "base"

module Rbsight
  module Report
    module Text
      # A row for each value of a label, or for each thread, process, state, class, gem or line.
      class Breakdown < Base
        ROWS = 40
        MEMORY_HEADINGS = { "bytes" => "bytes", "allocations" => "objects", "retained_bytes" => "retained",
                            "retained_objects" => "ret. objects" }.freeze

        def write(io)
          groups = Analysis::Groups.new(tables, view.by)
          @calls = groups.calls?
          @groups = groups.to_a.select { (_1.total + _1.calls).positive? || _1.times }
          super
        end

        private

        def empty? = @groups.empty?

        def figures
          return %i[calls misses invalidations] if tables.sites?
          return tables.amounts.flat_map { _1 == tables.amount ? [_1, :total_share] : _1 } if tables.memory?

          [:total, :total_share, *(:running if tables.samples? && tables.measure == :wall), *(:calls if @calls)]
        end

        def headings = figures.map { MEMORY_HEADINGS[_1] || HEADINGS[_1] || _1.to_s }

        def cell(group, figure)
          return Units.amount(group.amounts.fetch(figure), tables.unit(figure)) if figure.is_a?(String)

          super(group, figure == :invalidations ? :total : figure)
        end

        # How often each value was entered, and its amount for one time.
        def count_headings
          if @groups.any?(&:times)
            [Analysis::Entries.noun(view.by.to_s), "each", *(@calls ? ["calls each"] : [])]
          else
            []
          end
        end

        # One run of a test has no spread, and a tracer slows everything down.
        def spread? = tables.samples? && @groups.any? { _1.latencies&.times.to_i > 1 }
        def spread_headings = spread? ? Analysis::Groups::PERCENTILES.keys : []

        def spread_cells(group)
          percentiles = Analysis::Groups.percentiles(group)
          spread_headings.map { |name| percentiles[name]&.then { Units.duration(_1) } || "-" }
        end

        def notes
          estimated = spread? && @groups.any? { _1.latencies&.exact? == false }
          [("The percentiles come from a histogram, and are within 2%." if estimated), *super].compact
        end

        def location(group)
          @locations ||= tables.contexts.to_h { [_1.labels["test"], _1.labels["location"]] }
          @locations[group.value] if view.by.to_s == "test" && group.value
        end

        def count_cells(group)
          times = group.times or return count_headings.map { "-" }
          each = group.total.fdiv(times)
          [Units.count(times), tables.sites? ? format("%.2f", each) : amount(each.round),
           *(@calls ? [Units.count(group.calls.fdiv(times).round)] : [])]
        end

        def cells(group) = figures.map { cell(group, _1) } + count_cells(group) + spread_cells(group)

        # What has no value comes last.
        def write_body
          least = view.floor
          shown = view.limited(@groups.select { _1.total >= least }, ROWS).partition(&:value).flatten(1)
          table = Table.new(terminal, headings + count_headings + spread_headings, view.by.to_s)
          shown.each { table.add(cells(_1), _1.value || "(none)", place: location(_1)) }
          table.write
          rest = @groups - shown
          note("… #{Units.count(rest.size)} more with #{share(rest.sum(&:total))} (--limit 0 shows all)") if rest.any?
        end
      end
    end
  end
end
