# frozen_string_literal: true

require_relative "../analysis/activity"
require_relative "../report/export/call_paths"
require_relative "../profile/filter"
require_relative "../profile/vm_frames"

module Rbsight
  module Diff
    # One profile, filtered, with all its figures as metrics of call paths.
    class Run
      TIMES = %w[time cycles].freeze

      # `recorded` is the profile as it came. `entries` has [key, labels, times] for the labels that were entered.
      attr_reader :name, :recorded, :tables, :entries

      def self.by_calls?(measure) = measure.to_s.b.casecmp?("calls")

      def initialize(name, recorded, idle: false, **filters)
        @name = name
        @recorded = recorded
        @main = filters.delete(:measure) && "calls" if Run.by_calls?(filters[:measure])
        filter = Model::Filter.new(**filters)
        kept = filter.apply(Model::VmFrames.new(idle || filter.picks_out? ? recorded : without_idle(recorded)).fold)
        @tables = Report::Export::CallPaths.new(named_sites(kept)).with_waits.with_sites.tables
        @entries = entries_in(Model::Filter.new(**filters.slice(:process, :thread, :label)).apply(recorded))
        @by_context = {}
        raise Error, "it has no counts of calls; record it with --calls" if @main && !tables.metric?("calls")
      rescue Error => e
        raise Error, "#{name}: #{e.message}"
      end

      # What the verdict is about, and then the other figures.
      def metrics
        main = @main || (tables.metric?("misses") ? "misses" : tables.amount)
        [main] | (["calls", "site_calls", *tables.amounts] & tables.metrics)
      end

      def amounts(metric) = tables.measurements.fetch(metric)
      def by_context(metric) = @by_context[metric] ||= tables.by_context(metric).to_a

      # For a metric that was sampled: the metric that counts what was drawn, and how many of those stand for one draw.
      def draws(metric)
        return ["samples", 1] if TIMES.include?(metric) && tables.metric?("samples")

        every = tables.detail("every").max || 1
        [metric.start_with?("retained") ? "retained_objects" : "allocations", every] if every > 1
      end

      private

      def entries_in(tables) = tables.entries.map { [_1.key, tables.contexts[_1.context].labels, _1.times] }

      # Where there is nothing but idle waits, they are what there is to compare.
      def without_idle(tables)
        Analysis::Activity.new(tables).without_idle.then { _1.total(_1.amount).zero? ? tables : _1 }
      end

      # Each site is given a function of its own, so that it can be matched and shown.
      def named_sites(tables)
        functions = tables.functions.dup
        sites = tables.sites.map do |site|
          within = functions[site.function]
          functions << Model::Function.new("#{within.name} → #{site.name}", within.kind, within.file, site.line)
          site.dup.tap { _1.function = functions.size - 1 }
        end
        tables.with(functions: functions, sites: sites)
      end
    end
  end
end
