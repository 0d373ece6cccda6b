# frozen_string_literal: true

require_relative "activity"

module Rbsight
  # A profile's amount, split by the value of a label, or by thread, process or state.
  class Groups
    # `value` is nil for what ran without the label. `running` is for samples; `calls` and `misses` for sites.
    Group = Struct.new(:value, :total, :running, :calls, :misses)
    BUILT_IN = %w[thread process state].freeze
    LACKING = { sample: [], trace: %w[state], sites: %w[thread state] }.freeze

    def initialize(tables, key)
      @tables = tables
      labels = tables.contexts.flat_map { _1.labels.keys }.uniq
      @key = Suggestion.pick("label", key, labels | (BUILT_IN - LACKING.fetch(tables.mode)))
      @label = labels.include?(@key)
    end

    # Dearest first.
    def to_a
      running = @tables.amount_by { Activity::WAITING.include?(_1.state) ? :waiting : value_of(_1) }
      sites = @tables.sites.group_by { value_of(@tables.contexts[_1.context]) }
      groups = @tables.amount_by { value_of(_1) }.map do |value, total|
        rows = sites.fetch(value, [])
        Group.new(value, total, running[value], rows.sum(&:calls), rows.sum { _1.misses.values.sum })
      end
      groups.select { (_1.total + _1.calls).positive? }.sort_by { [-_1.misses, -_1.total, _1.value.to_s] }
    end

    private

    def value_of(context)
      return context.labels[@key] if @label

      thread = @tables.threads[context.thread]
      process = @tables.processes[thread.process]
      case @key
      when "state" then context.state
      when "thread" then thread.name
      else "#{process.pid} #{process.command}#{" (main)" if process.main}"
      end
    end
  end
  private_constant :Groups
end
