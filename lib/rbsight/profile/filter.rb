# frozen_string_literal: true

require_relative "context_filter"
require_relative "names"
require_relative "stack_filter"

module Rbsight
  module Model
    # The filters that change what a profile holds, as opposed to how much of it a report shows.
    class Filter
      CONTEXT_KEYS = %i[process thread label state class_name].freeze
      STACK_KEYS = %i[focus ignore hide_gems].freeze
      KEYS = [*CONTEXT_KEYS, *STACK_KEYS, :raw_times, :measure].freeze

      def initialize(**filters)
        filters.each_key { Recording::Suggestion.pick("filter", _1, KEYS) }
        @filters = filters.select { |_, value| value }
        @contexts = ContextFilter.new(**@filters.slice(*CONTEXT_KEYS))
        @stacks = StackFilter.new(**@filters.slice(*STACK_KEYS))
      end

      def focus = @stacks.focus
      def picks_out? = @filters.key?(:thread) || @filters.key?(:focus)
      def hides_gems? = @filters.key?(:hide_gems)
      def narrows? = @filters.except(:raw_times, :hide_gems, :measure).any?

      def apply(tables)
        tables = choose_measure(tables) if @filters[:measure]
        tables = restore_overhead(tables) if @filters[:raw_times]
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
