# frozen_string_literal: true

require_relative "../analysis/call_tree"
require_relative "../analysis/causes"
require_relative "../analysis/costs"
require_relative "../call_sites/site_list"
require_relative "../analysis/tiers"
require_relative "../profile/vm_frames"
require_relative "holder_notes"

module Rbsight
  module Report
    # A filtered profile, and how much of it to show in what order.
    class View
      KEYS = %i[by min_percent sort limit idle timeline target uncalled vm_frames].freeze
      SORT_KEYS = { self: :own, total: :total, running: :running, calls: :calls, wait: :wait, name: nil }.freeze
      # More than any table has, and still a C int.
      MAX_ROWS = (2**31) - 1

      attr_reader :tables, :unfiltered, :filter, :min_percent, :by, :target
      # The tables before their idle waits were left out. Activity.idle? tells those by their contexts.
      attr_reader :with_idle

      def initialize(tables, **options)
        options.each_key { Recording::Suggestion.pick("report option", _1, KEYS + Model::Filter::KEYS) }
        @filter = Model::Filter.new(options[:by], **options.except(*KEYS))
        @by, @min_percent, @limit, @timeline = options.values_at(:by, :min_percent, :limit, :timeline)
        @target = options[:target] && Terminal.utf8(options[:target].to_s)
        @uncalled = options[:uncalled]
        choose_tables(tables, options)
        @sort = options[:sort] && Recording::Suggestion.pick("sort key", options[:sort], sort_keys)
        check_ranges
      end

      # What percentages are shares of.
      def whole = @whole ||= tables.total(tables.amount)
      def function_costs = @function_costs ||= Analysis::Costs.of_functions(tables)
      def function_rows = @function_rows ||= function_costs.present.map { function_costs.row(_1) }

      def call_tree = Analysis::CallTree.new(tables, filter.focus)

      # The label that the options name, if it was ever entered.
      def entry_key = ([by.to_s, *filter.label_keys.reverse] & tables.entries.map(&:key)).first
      def latencies = @latencies ||= Model::Latencies.of(tables, entry_key)

      # Each as a Latencies of its own.
      def slowest_entries(default)
        all = latencies.flat_map { |own| own.singles.product([own]) }.sort_by { |one, _| [-one.duration_ns, one.id] }
        (@limit ? limited(all) : all.first(default)).map { |one, own| Model::Latencies.new(own.key, own.value, [one]) }
      end

      def timeline? = @timeline
      def uncalled? = @uncalled
      def site_list = @site_list ||= CallSites::SiteList.new(tables)

      # The sites that --target and --uncalled ask for; without those, all.
      def sites
        sites = target ? site_list.bound_to(target.to_s) : site_list.to_a
        uncalled? ? sites.select { _1.calls.zero? } : sites
      end

      def leads_with_running? = @sort == :running
      def sort(default) = @sort || default
      def tiers = @tiers ||= Analysis::Tiers.new(tables)
      def holder_notes = @holder_notes ||= HolderNotes.new(tables)
      def activity = @activity ||= Analysis::Activity.new(tables)

      # Asking for any pruning replaces a report's own; nil means no limit.
      def pruned? = !(@limit || min_percent).nil?
      def limit(default) = pruned? ? @limit&.nonzero?&.clamp(..MAX_ROWS) : default
      def floor(default_percent = 0) = (whole * (pruned? ? min_percent || 0 : default_percent) / 100.0).ceil

      # Sorts rows, for each of which the block gives the function.
      def sorted(rows, key)
        field = SORT_KEYS.fetch(key)
        rows.sort_by do |row|
          name = tables.functions[yield(row)].name
          field ? [-busy(row, field), -busy(row, :total), name, row.id] : [name, row.id]
        end
      end

      # The methods in order. The minimum applies to the self time when sorting by that, else to the total.
      def ranked_functions
        key = sort(:self)
        least = floor
        sorted(function_rows.select { (key == :self ? _1.own : _1.total) >= least }, key, &:id)
      end

      def limited(rows, default = nil) = rows.first(limit(default) || rows.size)

      # The idle time by the name of its thread, the longest first.
      def idle_times
        times = with_idle.amount_by { with_idle.threads[_1.thread].name if Analysis::Activity.idle?(_1) }
        times.except(nil).select { |_, time| time.positive? }.sort_by { |name, time| [-time, name] }.to_h
      end

      private

      # With `idle: :marked`, idle waits stay but do not count toward the order.
      def choose_tables(tables, options)
        tables = marked(tables) unless options[:idle] == true || filter.picks_out?
        tables = Analysis::Causes.new(tables).settled if filter.hides_gems? && tables.samples?
        shown = ->(some) { options[:idle] ? some : Analysis::Activity.without_idle(some) }
        @unfiltered = shown.call(Model::Filter.new(**options.slice(:raw_times, :measure)).apply(tables))
        @with_idle = filter.apply(options[:vm_frames] ? tables : Model::VmFrames.new(tables).fold)
        @tables = shown.call(with_idle)
      end

      # Where there is nothing but idle waits, they are what there is to see.
      def marked(tables)
        marked = Analysis::Activity.new(tables).marked
        marked.amount_by { Analysis::Activity.idle?(_1) }[false].positive? ? marked : tables
      end

      def busy(row, field) = row[field] - (field == :own ? row.idle : (row.total_idle if field == :total)).to_i

      def sort_keys
        SORT_KEYS.keys - %i[calls wait].reject { tables.metric?(_1.name) } - (tables.samples? ? [] : [:running])
      end

      def check_ranges
        if (target || uncalled?) && !tables.sites?
          raise Error, "--target and --uncalled need a profile recorded with --mode sites"
        end
        unless @limit.nil? || (@limit.is_a?(Integer) && @limit >= 0)
          raise ArgumentError, "limit must be a whole number, or 0 for no limit, not #{@limit.inspect}"
        end
        return if min_percent.nil? || (min_percent.is_a?(Numeric) && min_percent.between?(0, 100))

        raise ArgumentError, "min_percent must be from 0 to 100, not #{min_percent.inspect}"
      end
    end
  end
end
