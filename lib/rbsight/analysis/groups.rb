# frozen_string_literal: true

require_relative "../profile/latencies"
require_relative "../report/terminal"
require_relative "activity"
require_relative "entries"
require_relative "places"

module Rbsight
  module Analysis
    # A profile's amount, split by the value of a label, or by thread, process, state, class, gem or line.
    class Groups
      # `value` is nil for what ran without the label. `running` and `idle` are for samples; `misses` for sites, and
      # `calls` for both. `amounts` has the total of each of the profile's amounts. `times` is how often the label was
      # entered.
      Group = Struct.new(:value, :total, :running, :calls, :misses, :amounts, :times, :idle, :latencies)
      PERCENTILES = { "p50" => 50, "p95" => 95, "p99" => 99, "max" => 100 }.freeze

      def self.percentiles(group)
        group.latencies&.then { |all| PERCENTILES.transform_values { all.percentile(_1) } } || {}
      end

      def self.built_in(tables)
        return %w[class gem line thread process] if tables.memory?
        return %w[thread process state gem line] if tables.samples?

        tables.sites? ? %w[process] : %w[thread process gem]
      end

      # A label goes before a built-in key of the same name, unless `labels` is false.
      def initialize(tables, key, labels: true)
        @tables = tables
        label_keys = labels ? tables.contexts.flat_map { _1.labels.keys }.uniq : []
        keys = label_keys | Groups.built_in(tables)
        @key = Recording::Suggestion.pick("label", Report::Terminal.utf8(key.to_s), keys)
        @label = label_keys.include?(@key)
        @entries = Entries.new(tables)
      end

      # Hottest first, idle waits aside.
      def to_a
        groups.select { (_1.amounts.values.sum + _1.calls).positive? || _1.times }
              .sort_by { [-_1.misses, _1.idle - _1.total, _1.value.to_s] }
      end

      # A call has no state and no line.
      def calls? = @tables.counts? && (@label || !%w[state line].include?(@key))

      # The distinct values, and for each row of the measurements an index into them.
      def values_and_ids
        return Places.new(@tables, @key).then { [_1.names, _1.ids] } if !@label && Places::KEYS.include?(@key)

        ids = {}
        by_row = by_context { ids[value_of(_1)] ||= ids.size }
        [ids.keys, by_row]
      end

      private

      def groups
        @values, @ids = values_and_ids
        sums = @tables.amounts.to_h { [_1, sum(@tables.measurements.fetch(_1))] }
        running = sums_where { !Activity::WAITING.include?(_1.state) }
        idle = sums_where { Activity.idle?(_1) }
        sites = @tables.sites.group_by { value_of(@tables.contexts[_1.context]) }
        @values.each_with_index.map do |value, id|
          group(value, sums.transform_values { _1[id] }, running[id], idle[id], sites.fetch(value, []))
        end
      end

      def by_context(&) = Column.from(@tables.contexts.map(&)).take(@tables.measurements.fetch("context"))
      def sum(column) = column.sum_by(@ids, @values.size)
      def sums_where = sum(@tables.measurements.fetch(@tables.amount) * by_context { yield(_1) ? 1 : 0 })

      def group(value, amounts, running, idle, sites)
        Group.new(value, amounts.fetch(@tables.amount), running, calls.fetch(value) { sites.sum(&:calls) },
                  sites.sum { _1.misses.values.sum }, amounts,
                  (@entries.of(@key, value).nonzero? if @label), idle, latencies[value])
      end

      def calls = @calls ||= calls? ? @values.zip(sum(@tables.measurements.fetch("calls")).to_a).to_h : {}
      def latencies = @latencies ||= @label ? Model::Latencies.of(@tables, @key).to_h { [_1.value, _1] } : {}

      def value_of(context)
        return context.labels[@key] if @label

        thread = @tables.threads[context.thread]
        process = @tables.processes[thread.process]
        case @key
        when "state" then context.state
        when "class" then context.class_name
        when "thread" then thread.name
        else "#{process.pid} #{process.command}#{" (main)" if process.main}"
        end
      end
    end
  end
end
