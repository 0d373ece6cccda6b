# frozen_string_literal: true

module Rbsight
  module Model
    # How long the entries into one label took: the requests to a route, the jobs of a class, and so on.
    class Latencies
      # One that was kept with its samples. It stands for `weight` entries of about its duration.
      Single = Struct.new(:id, :context, :start_ns, :duration_ns, :weight)
      # A bucket of the histogram of the rest. `duration_ns` is their mean.
      Others = Struct.new(:id, :context, :duration_ns, :times, :total_ns)
      # A request may run in a test, and a job in a request.
      UNITS = %w[test route job].freeze

      class << self
        # One for each value of the key. Without a key, those of the outermost requests, jobs and tests, or if there are
        # none, of the outermost labels. No entry is in two.
        def of(tables, key = nil)
          found = {}
          units = tables.contexts.any? { _1.labels.keys.intersect?(UNITS) }
          each_row(tables) do |row, keys|
            labels = tables.contexts[row.context].labels
            wanted = key || (units ? labels.keys & UNITS : labels.keys).first
            next unless labels.keys.last(keys).include?(wanted)

            (found[[wanted, labels[wanted]]] ||= []) << row
          end
          found.map { |(name, value), rows| new(name, value, rows) }
        end

        private

        def each_row(tables)
          ColumnTable.rows(tables.single_entries, "context", "keys", "start_ns", "duration_ns", "weight")
                     .each_with_index do |(context, keys, start, duration, weight), id|
            yield Single.new(id, context, start, duration, weight), keys unless context.negative?
          end
          ColumnTable.rows(tables.other_entries, "context", "keys", "times", "duration_ns")
                     .each_with_index do |(context, keys, times, total), id|
            yield Others.new(id, context, total / times, times, total), keys
          end
        end
      end

      # The rows go from the fastest.
      attr_reader :key, :value, :rows

      def initialize(key, value, rows)
        @key = key
        @value = value
        @rows = rows.sort_by(&:duration_ns)
      end

      def singles = _ = rows.grep(Single)
      def others = _ = rows.grep(Others)
      def times = @times ||= singles.size + others.sum(&:times)
      def total_ns = singles.sum(&:duration_ns) + others.sum(&:total_ns)
      def mean_ns = total_ns / [times, 1].max
      def max_ns = rows.last&.duration_ns || 0
      def exact? = rows.none?(Others)

      # The least duration that this share of the entries do not exceed.
      def percentile(percent) = at_rank((times * percent.to_r / 100).ceil)

      def between(shortest, longest)
        Latencies.new(key, value, rows.select { _1.duration_ns.between?(shortest, longest) })
      end

      # Those above a percentile, and at least one.
      def beyond(percent) = between(at_rank((times * percent.to_r / 100).floor + 1), max_ns)

      private

      def at_rank(rank)
        seen = 0
        rows.find { (seen += _1.is_a?(Others) ? _1.times : 1) >= rank }&.duration_ns || max_ns
      end
    end
  end
end
