# frozen_string_literal: true

require_relative "site_columns"

module Rbsight
  module CallSites
    # A profile's call sites, each added up over its labels and processes.
    class SiteList
      # The largest cache that the recorder simulates; it counts classes up to one more.
      WAYS = 8
      MOST_POLYMORPHIC = 5
      CAUSES = %w[method_missing singleton invalidation polymorphism cold].freeze

      # A site's rows, and the figures that follow from them.
      class Site
        attr_reader :function, :row, :calls, :receivers, :misses_by_cause

        def initialize(function, rows)
          @function = function
          @rows = rows
          @row = rows.first
          @calls = rows.sum(&:calls)
          @misses_by_cause = rows.map(&:misses).reduce { |all, some| all.merge(some) { |_, a, b| a + b } }
          @receivers = add_up(rows.flat_map(&:receivers))
        end

        def file = function.file
        def line = row.line
        def name = row.name
        def misses = misses_by_cause.values.sum
        def cause = CAUSES.select { misses_by_cause.key?(_1) }.max_by { misses_by_cause[_1] }
        def kind = misses_by_cause.fetch("method_missing", 0) * 2 > calls ? "method_missing" : row.kind
        def classes = [*@rows.map(&:classes), receivers.map(&:class_name).uniq.size.clamp(0, WAYS + 1)].max
        def hits_with(ways) = @rows.sum { _1.hits.first(ways).sum }

        # Calls from C go through no inline cache, and an operator may use its own only because it is traced.
        def judged? = calls.positive? && row.via.nil? && row.kind != "operator"

        def state
          return @rows.all?(&:observable) ? "uncalled" : "not_observable" if calls.zero?
          return "monomorphic" if classes == 1

          classes <= MOST_POLYMORPHIC ? "polymorphic" : "megamorphic"
        end

        private

        def add_up(receivers)
          alike = receivers.group_by { _1.values_at("class", "singleton", "target") }
          sums = alike.map do |(class_name, singleton, target), all|
            calls = all.sum { _1["calls"] }
            CallSite::Receiver.new(class_name:, singleton: singleton == true, target:, calls:).freeze
          end
          sums.sort_by { [-_1.calls, _1.class_name, _1.target] }.freeze
        end
      end

      def initialize(tables)
        @tables = tables
      end

      # In the order of the source. The compiler may copy a site, as it does those of an ensure clause.
      def to_a
        @to_a ||= @tables.sites.group_by { place_of(_1) }.sort_by(&:first).filter_map do |_, rows|
          called = rows.select { _1.calls.positive? }
          site = Site.new(@tables.functions[(called.first || rows.first).function], called.empty? ? rows : called)
          site if site.calls.positive? || Model::SourcePath.origin(site.file) == :app
        end
      end

      def bound_to(method)
        bound = to_a.select { |site| site.receivers.any? { _1.target == method } }
        return bound if bound.any?

        close = Recording::Suggestion.closest(method, to_a.flat_map { _1.receivers.map(&:target) }.uniq)
        raise Error, "no recorded call reached #{method}#{". Did you mean #{close}?" if close}"
      end

      # As public values. Node ids hold only for the Ruby that recorded them.
      def with_columns
        same_ruby = @tables.processes.all? { _1.ruby == RUBY_VERSION }
        to_a.map do |site|
          word = site.row.via || (site.kind.end_with?("super") ? "super" : site.name)
          value_of(site) { SiteColumns.find(site.file, site.line, word, same_ruby ? site.row.node_id : nil) }
        end.freeze
      end

      # The text of a line, if the profile carries it.
      def source(file, line)
        @sources ||= @tables.sources.each_with_object({}) do |excerpt, lines|
          in_file = @tables.functions[excerpt.function].file
          excerpt.text.each_line.with_index(excerpt.line) { |text, number| lines[[in_file, number]] = text.strip }
        end
        @sources[[file, line]]
      end

      private

      def place_of(row) = [@tables.functions[row.function].file.to_s, row.line, row.node_id, row.via.to_s, row.name]

      def value_of(site, &)
        arguments = CallSite::Arguments.unpack(site.row.arguments)
        from_c = !site.row.via.nil?
        CallSite.new(site.file, site.line, site.name.to_sym, site.kind.to_sym, arguments, site.function.name, nil,
                     site.calls, site.misses, site.state.to_sym, site.cause&.to_sym, site.receivers, from_c, &)
      end
    end
  end
end
