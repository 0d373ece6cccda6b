# frozen_string_literal: true

require_relative "../../analysis/listings"
require_relative "base"

module Rbsight
  module Report
    module Text
      # The source of the hottest methods, with the cost of each line.
      class Annotate < Base
        METHODS = 5
        WHOLE_LINES = 40
        CONTEXT_LINES = 2
        FIGURES = %i[own own_share total total_share].freeze

        def write(io)
          unless tables.lines?
            raise Error, "annotate needs a sampled profile or one of memory: only those have figures by line"
          end

          super
        end

        private

        def write_body
          listings = chosen(Analysis::Listings.new(tables).to_a)
          shown = view.limited(listings, METHODS)
          shown.each_with_index do |listing, index|
            terminal.line if index.positive?
            write_listing(listing)
          end
          rest = listings.size - shown.size
          note("… #{Units.plural(rest, "more method")} (--limit 0 shows all, --focus picks one)") if rest.positive?
          note("No Ruby source was sampled.") if listings.empty?
        end

        # With --focus, the methods that it names, or their hottest callers if it names only C methods.
        def chosen(listings)
          least = view.floor
          named = listings.select { view.filter.focus&.function?(tables.functions[_1.function]) }
          named.empty? ? listings.select { _1.reach.positive? && _1.reach >= least && lines?(_1) } : named
        end

        # A file that was sampled only while it was compiled has its time on line 0.
        def lines?(listing) = listing.costs.keys.any?(&:positive?)

        def write_listing(listing)
          function = tables.functions[listing.function]
          terminal.paragraph("#{function.name}  #{place(function)}", :bold)
          table = Table.new(terminal, [*HEADINGS.values_at(*FIGURES), "line"], "", keep: :start)
          numbers = line_numbers(listing)
          texts = dedent(numbers.map { listing.text.fetch(_1, "").gsub("\t", "  ") })
          numbers.zip(texts, [nil, *numbers]) do |number, text, previous|
            table.add([*[""] * FIGURES.size, "…"], "", style: :dim) if previous && number > previous + 1
            add_line(table, listing.costs[number], number, text)
          end
          table.write
          note("The profile does not hold this source.") if listing.text.empty?
        end

        def add_line(table, row, number, text)
          cells = FIGURES.map do |figure|
            cell(row, figure) if row && row[figure.start_with?("own") ? :own : :total].positive?
          end
          table.add([*cells, number.to_s], text, style: (:bold if row && row.own * 20 >= view.whole))
        end

        # Of a long method, only the lines around those that were sampled.
        def line_numbers(listing)
          sampled = listing.costs.keys
          near = sampled.flat_map { ((_1 - CONTEXT_LINES)..(_1 + CONTEXT_LINES)).to_a }
          whole = listing.text.size <= WHOLE_LINES && !tables.functions[listing.function].name.start_with?("<")
          (sampled | (whole ? listing.text.keys : listing.text.keys & near)).sort
        end

        def dedent(lines)
          margin = lines.filter_map { _1.index(/\S/) }.min || 0
          lines.map { _1[margin..] || "" }
        end
      end
    end
  end
end
