# frozen_string_literal: true

require "stringio"

module Rbsight
  # One period on its way to Pyroscope.
  class Upload
    # For a server that finds a profile too big: the call paths to keep. The others' amounts stay with their callers.
    LIMITS = [8000, 2000, 500].freeze
    # Each value would start a series of its own.
    UNIQUE_LABELS = %w[request].freeze
    MILLISECOND = 1_000_000

    def initialize(path)
      tables = Profile.load(path).__send__(:tables)
      contexts = tables.contexts.map { |row| row.dup.tap { _1.labels = row.labels.except(*UNIQUE_LABELS) }.freeze }
      @tables = tables.with(contexts: contexts)
    end

    def millisecond = from_ns / MILLISECOND

    def postpone
      processes = @tables.processes.map { |row| row.dup.tap { _1.started_at_ns += MILLISECOND }.freeze }
      @tables = @tables.with(processes: processes)
    end

    def send_to(server)
      outcome = ingest(server, nil)
      LIMITS.each { outcome = ingest(server, _1) if outcome.result == :too_big }
      outcome
    end

    private

    def ingest(server, limit)
      server.ingest(pprof(limit), from_ns: from_ns, until_ns: from_ns + @tables.duration_ns,
                                  interval_ns: @tables.detail("interval_ns").max)
    end

    def from_ns = @tables.processes.map(&:started_at_ns).min
    def pprof(limit) = Profile.__send__(:new, @tables).report(:pprof, StringIO.new("".b), limit: limit).string
  end
  private_constant :Upload
end
