# frozen_string_literal: true

require_relative "context_filter"
require_relative "entry_filter"
require_relative "names"
require_relative "stack_filter"

module Rbsight
  module Model
    # The filters that change what a profile holds, as opposed to how much of it a report shows.
    class Filter
      CONTEXT_KEYS = %i[process thread label state class_name].freeze
      STACK_KEYS = %i[focus ignore hide_gems].freeze
      KEYS = [*CONTEXT_KEYS, *STACK_KEYS, :from, :to, :slower_than, :raw_times, :measure].freeze

      # `by` is the label whose entries `slower_than` means.
      def initialize(by = nil, **filters)
        filters.each_key { Recording::Suggestion.pick("filter", _1, KEYS) }
        @filters = filters.select { |_, value| value }
        @contexts = ContextFilter.new(**@filters.slice(*CONTEXT_KEYS))
        @stacks = StackFilter.new(**@filters.slice(*STACK_KEYS))
        @range = (TimeFilter.new(**@filters.slice(:from, :to)) if @filters.key?(:from) || @filters.key?(:to))
        @entries = @filters[:slower_than]&.then { EntryFilter.new(_1, [*by, *label_keys.reverse]) }
      end

      def focus = @stacks.focus
      def picks_out? = @filters.key?(:thread) || @filters.key?(:focus)
      def label_keys = @filters[:label].to_h.keys.map(&:to_s)
      def cuts_time? = !@range.nil?
      def cuts_entries? = !@entries.nil?
      # Then the figures come from spans of time, and the number of samples is unknown.
      def estimates? = cuts_time? || cuts_entries?
      def hides_gems? = @filters.key?(:hide_gems)
      def narrows? = @filters.except(:raw_times, :hide_gems, :measure).any?

      def apply(tables)
        tables = choose_measure(tables) if @filters[:measure]
        tables = restore_overhead(tables) if @filters[:raw_times]
        tables = [@range, @entries].compact.reduce(tables) { |kept, cut| cut.apply(kept) }
        @stacks.apply(@contexts.apply(Names.of_templates(tables)))
      end

      private

      def choose_measure(tables)
        held = tables.amounts.map { _1 == tables.amount ? tables.measure.name : _1 }
        measure = Recording::Suggestion.pick("measure of this profile", @filters[:measure].to_s.tr("-", "_"), held)
        tables.with(meta: tables.meta.merge("measure" => measure))
      end

      def restore_overhead(tables)
        return tables unless tables.metric?("overhead")

        measurements = tables.measurements
        raw = measurements.fetch(tables.amount) + measurements.fetch("overhead")
        tables.with(measurements: measurements.except("overhead").merge(tables.amount => raw))
      end
    end
  end
end
