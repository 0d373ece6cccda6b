# frozen_string_literal: true

require_relative "costs"

module Rbsight
  module Analysis
    # The methods of a profile with their source text and the cost of each line. A block is listed with its method.
    class Listings
      Listing = Struct.new(:function, :costs, :reach, :text)

      # By line. Merged profiles may hold two versions of a method. Where they differ, neither is shown.
      def self.text_of(excerpts)
        lines = excerpts.flat_map { |excerpt| excerpt.text.lines(chomp: true).each.with_index(excerpt.line).to_a }.uniq
        lines.group_by(&:last).filter_map { |number, versions| [number, versions[0][0]] if versions.one? }.to_h
      end

      def initialize(tables)
        @tables = tables
        @hosts = hosts
        @costs, @lines = Costs.of_frames(tables) { |function, line| [@hosts[function], line] if @hosts[function] }
      end

      # Hottest first, by their own time and that of the core methods that they call. `costs` and `text` are by line.
      def to_a
        excerpts = @tables.sources.group_by { @hosts[_1.function] }
        listings = @costs.present.group_by { @lines[_1].first }.map do |function, ids|
          Listing.new(function, ids.to_h { [@lines[_1].last, @costs.row(_1)] }, ids.sum { @costs.reach[_1] },
                      Listings.text_of(excerpts.fetch(function, [])))
        end
        listings.sort_by { [-_1.reach, _1.function] }
      end

      private

      # For each function, the one in whose listing its lines stand; nil for core code.
      def hosts
        methods = @tables.functions.each_with_index.group_by { |function, _| [function.name, function.file] }
        @tables.functions.each_with_index.map do |function, id|
          next if function.core?

          candidates = methods.fetch([function.name.delete_prefix("block in "), function.file], [])
          candidates.find { |method, _| encloses?(method, function) }&.last || id
        end
      end

      def encloses?(method, block)
        method.name != block.name && method.line.to_i <= block.line.to_i &&
          block.last_line.to_i <= method.last_line.to_i
      end
    end
  end
end
