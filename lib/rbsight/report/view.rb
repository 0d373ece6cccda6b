# frozen_string_literal: true

require_relative "../analysis/costs"

module Rbsight
  module Report
    # A filtered profile, and how much of it to show in what order.
    class View
      KEYS = %i[min_percent sort limit].freeze
      SORT_KEYS = { self: :own, total: :total, calls: :calls, wait: :wait, name: nil }.freeze

      attr_reader :tables, :unfiltered, :filter, :min_percent

      def initialize(tables, **options)
        options.each_key { Suggestion.pick("report option", _1, KEYS + Filter::KEYS) }
        @filter = Filter.new(**options.except(*KEYS))
        @unfiltered = Filter.new(**options.slice(:raw_times)).apply(tables)
        @tables = @filter.apply(tables)
        @min_percent, @limit = options.values_at(:min_percent, :limit)
        @sort = options[:sort] && Suggestion.pick("sort key", options[:sort], sort_keys)
        check_ranges
      end

      # What percentages are shares of.
      def whole = @whole ||= tables.total(tables.amount)
      def function_costs = @function_costs ||= Costs.of_functions(tables)
      def function_rows = @function_rows ||= function_costs.present.map { function_costs.row(_1) }

      def sort(default) = @sort || default

      # Asking for any pruning replaces a report's own; nil means no limit.
      def pruned? = !(@limit || min_percent).nil?
      def limit(default) = pruned? ? @limit&.nonzero? : default
      def floor(default_percent = 0) = (whole * (pruned? ? min_percent || 0 : default_percent) / 100.0).ceil

      # Sorts rows, for each of which the block gives the function.
      def sorted(rows, key)
        field = SORT_KEYS.fetch(key)
        rows.sort_by do |row|
          name = tables.functions[yield(row)].name
          field ? [-row[field], -row.total, name, row.id] : [name, row.id]
        end
      end

      # The methods in order. The minimum applies to the self time when sorting by that, else to the total.
      def ranked_functions
        key = sort(:self)
        least = floor
        sorted(function_rows.select { (key == :self ? _1.own : _1.total) >= least }, key, &:id)
      end

      def limited(rows, default = nil) = rows.first(limit(default) || rows.size)

      private

      def sort_keys = SORT_KEYS.keys - %i[calls wait].reject { tables.metric?(_1.name) }

      def check_ranges
        unless @limit.nil? || (@limit.is_a?(Integer) && @limit >= 0)
          raise ArgumentError, "limit must be a whole number, or 0 for no limit, not #{@limit.inspect}"
        end
        return if min_percent.nil? || (min_percent.is_a?(Numeric) && min_percent.between?(0, 100))

        raise ArgumentError, "min_percent must be from 0 to 100, not #{min_percent.inspect}"
      end
    end
  end
end
