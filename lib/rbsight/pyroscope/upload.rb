# frozen_string_literal: true

require "stringio"
require "zlib"
require_relative "../analysis/activity"

module Rbsight
  module Pyroscope
    # One period on its way to Pyroscope.
    class Upload
      # How many call paths to keep, until the server takes the profile. The others' amounts stay with their callers.
      LIMITS = [nil, 8000, 4000, 2000, 1000, 500, 100].freeze
      # Unpacked. A server's rate limit never lets more than its burst through, and this is the default.
      MAX_BYTES = 2 << 20
      # Each value would start a series of its own.
      UNIQUE_LABELS = %w[request].freeze
      MILLISECOND = 1_000_000
      # A server refuses a profile whose time is an hour ago, so a long period's is this long before its end.
      LONGEST_NS = 300_000 * MILLISECOND

      def initialize(path)
        tables = Profile.load(path).tables
        @tables = tables.with(contexts: tables.contexts.map { as_series(_1) })
        @until_ns = from_ns + tables.duration_ns
        postpone(tables.duration_ns - LONGEST_NS) if tables.duration_ns > LONGEST_NS
      end

      def millisecond = from_ns / MILLISECOND

      def postpone(by_ns = MILLISECOND)
        processes = @tables.processes.map { |row| row.dup.tap { _1.started_at_ns += by_ns }.freeze }
        @tables = @tables.with(processes: processes)
      end

      # A request holds one type of profile. Grafana opens on CPU time, so wall time is sent as both.
      def measures = @tables.measure == :wall ? %i[cpu wall] : [@tables.measure]

      # Each of the `refusals` so far halves the profile, in case that the server's limits are lower than the defaults.
      def send_to(server, measure, refusals:)
        limits = LIMITS.drop([refusals, LIMITS.size - 1].min)
        outcomes = limits.lazy.map do |limit|
          bytes = pprof(measure, limit)
          Zlib.gunzip(bytes).bytesize > MAX_BYTES ? Client::Outcome.new(:too_big) : ingest(server, bytes)
        end
        outcomes.find { _1.result != :too_big } || Client::Outcome.new(:lost, "it is too big, even when pruned")
      end

      private

      # Tiers and classes would multiply the series, and a key that is no identifier has the whole profile refused.
      def as_series(context)
        labels = context.labels.except(*UNIQUE_LABELS)
                        .transform_keys { _1.gsub(/\W/, "_").sub(/\A(?![a-z])/i, "label_") }
        Model::Context.new(context.thread, labels, context.state).freeze
      end

      def ingest(server, bytes)
        server.ingest(bytes, from_ns: from_ns, until_ns: @until_ns, interval_ns: @tables.detail("interval_ns").max)
      end

      def from_ns = @tables.processes.map(&:started_at_ns).min

      def pprof(measure, limit)
        tables = measure == @tables.measure ? @tables : on_cpu
        Profile.from_tables(tables).report(:pprof, StringIO.new("".b), limit: limit).string
      end

      def on_cpu
        kept = @tables.contexts.each_with_index.map { |context, id| Analysis::Activity::WAITING.include?(context.state) ? -1 : id }
        @tables.remap("context", Column.from(kept)).with(meta: @tables.meta.merge("measure" => "cpu"))
      end
    end
  end
end
