# frozen_string_literal: true

require_relative "tracked_format"

module Rbsight
  module Report
    module Export
      # speedscope's own format, with a "sampled" profile for each track.
      class Speedscope < TrackedFormat
        # Frames that differed by line would split each method's box.
        LINES = false
        SCHEMA = "https://www.speedscope.app/file-format-schema.json"
        UNITS = { "time" => "nanoseconds", "bytes" => "bytes", "retained_bytes" => "bytes" }.freeze

        private

        def reshape(paths) = super.then { timed? ? shorten(_1, _1.tables.timeline.fetch("stack")) : shorten(_1) }

        def document
          shown = shown(sequence)
          { "$schema": SCHEMA, name: title, exporter: "rbsight@#{VERSION}", activeProfileIndex: busiest(shown),
            shared: { frames: frames }, profiles: profiles(shown) }
        end

        def frames
          tables.frames.fetch("function").to_a.map do |id|
            function = tables.functions[id]
            { name: function.name, file: file_of(function), line: function.line&.nonzero? }.compact
          end
        end

        def profiles(shown)
          ids = Array.new(tables.frames.fetch("line").size, &:to_s)
          samples = Rows.new("[", Rows.stack(:root_first, sequence["stack"], tables.stacks, ids, ","), "],")
          weights = Rows.new(sequence["weight"], ",")
          shown.map do |id, rows|
            { type: "sampled", name: name_of(tracks.to_a[id]), unit: UNITS.fetch(amount, "none"), startValue: 0,
              endValue: sequence.totals[id], samples: JsonWriter::List.new(samples, rows),
              weights: JsonWriter::List.new(weights, rows) }
          end
        end

        def name_of(track)
          process = process_of(track) if tables.processes.size > 1
          process ? "#{track.name} (pid #{process.pid})" : track.name
        end
      end
    end
  end
end
