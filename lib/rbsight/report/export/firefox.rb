# frozen_string_literal: true

require_relative "firefox_markers"
require_relative "firefox_tables"
require_relative "tracked_format"

module Rbsight
  module Report
    module Export
      # The Firefox Profiler's processed format. The tool upgrades every earlier version as it loads it.
      class Firefox < TrackedFormat
        LINES = true
        # The first version in which threads share their stacks, and the version of Gecko's own format beside it.
        FORMAT_VERSION = 60
        GECKO_VERSION = 32
        WEIGHTS = { "time" => "tracing-ms", "bytes" => "bytes", "retained_bytes" => "bytes" }.freeze
        FINEST_INTERVAL_NS = 100_000
        # The tool draws a sample as an instant, so long ones are cut up, into at most about this many more.
        PIECES = { timed: 200_000, untimed: 2000 }.freeze

        private

        def document
          samples = sequence.cut(step)
          shown = shown(samples)
          shared = FirefoxTables.new(tables, samples)
          { meta: meta(shown), libs: [], threads: threads(shown, samples, shared), shared: shared.to_h }
        end

        def step
          least = tables.interval_adapts? ? FINEST_INTERVAL_NS : tables.detail("interval_ns").min if timed?
          @step ||= [sequence["length"].sum / PIECES.fetch(timed? ? :timed : :untimed), least || 1, 1].max
        end

        def weight_type = WEIGHTS.fetch(amount, "samples")

        # The axis is in milliseconds, for which a million cycles stand too. Other counts go on it as they are.
        def fine_axis? = %w[time cycles].include?(amount)

        def meta(shown)
          { product: title, importedFrom: "rbsight #{VERSION}", version: GECKO_VERSION,
            preprocessedProfileVersion: FORMAT_VERSION, interval: fine_axis? ? step / 1e6 : step,
            startTime: (tables.processes.map(&:started_at_ns).min || 0) / 1e6, processType: 0, stackwalk: 0,
            symbolicated: true, symbolicationNotSupported: true, sourceCodeIsNotOnSearchfox: true,
            usesOnlyOneStackType: tables.functions.none? { _1.kind == "native" }, keepProfileThreadOrder: true,
            categories: FirefoxTables.categories, markerSchema: [FirefoxMarkers::SCHEMA], extra: [notes],
            initialVisibleThreads: [*0...shown.size], initialSelectedThreads: [busiest(shown)],
            sampleUnits: { time: weight_type == "bytes" ? "bytes" : "ms", eventDelay: "ms", threadCPUDelta: "ns" } }
        end

        def notes
          facts = { "Mode" => tables.mode.name, "Measure" => amount == "time" ? "#{tables.measure} time" : amount,
                    "Ruby" => tables.processes.map(&:ruby).uniq.join(", "), "Losses" => losses.join("; "),
                    "Order" => timed? ? "as it happened" : "that of the call tree, not of time" }
          { label: "rbsight",
            entries: facts.filter_map { |label, value| { label:, format: "string", value: } unless value.empty? } }
        end

        # Nanoseconds become milliseconds by an exponent, which loses no digit.
        def threads(shown, samples, shared)
          markers = FirefoxMarkers.new(tables, (sequence if timed?))
          columns = { stack: Rows.new(shared.sample_stacks, ","),
                      time: Rows.new(samples["start"], fine_axis? ? "e-6," : ","),
                      weight: Rows.new(samples["weight"], amount == "time" ? "e-6," : ",") }
          shown.map do |id, rows|
            lists = columns.transform_values { JsonWriter::List.new(_1, rows) }
            { **thread(id), samples: { length: rows.size, weightType: weight_type, **lists },
                            markers: markers.table(id) { shared.string(_1) } }
          end
        end

        def thread(id)
          track = tracks.to_a[id]
          process = process_of(track)
          { name: track.name, tid: id + 1, isMainThread: track.thread&.number == 1, pid: (process&.pid || 0).to_s,
            processName: process&.command || title, processType: "default", processStartupTime: 0,
            processShutdownTime: nil, registerTime: 0, unregisterTime: nil, pausedRanges: [],
            showMarkersInTimeline: true }
        end
      end
    end
  end
end
