# frozen_string_literal: true

require_relative "format"
require_relative "json_writer"
require_relative "sequence"
require_relative "tracks"

module Rbsight
  module Report
    module Export
      # A JSON format that shows each track's samples along an axis. A subclass gives its #document.
      class TrackedFormat < Format
        private

        def write_body
          JsonWriter.new(self).write(document)
          self << "\n"
        end

        def tracks = @tracks ||= Tracks.new(tables, view.by)
        def sequence = @sequence ||= timed? ? Sequence.of_timeline(paths, tracks) : Sequence.of_tree(paths, tracks)

        # A timeline that had to be thinned has lost the place of many stacks, and a group has several threads at once.
        def timed?
          return false if view.by || !view.tables.timeline.fetch("stack").size.positive?

          view.timeline? || view.tables.detail("timeline_grain_ns").all?(&:zero?)
        end

        # The rows of each track that is worth showing, by its id.
        def shown(sequence)
          ranges = sequence.ranges
          filled = ranges.each_index.select { ranges.fetch(_1).any? }
          (filled.empty? ? [0] : filled).to_h { [_1, ranges.fetch(_1)] }
        end

        # The place, among those shown, of the track that ran the most.
        def busiest(shown)
          running = Column.from(tables.contexts.map { Analysis::Activity::WAITING.include?(_1.state) ? 0 : 1 })
          sums = (tables.by_context(amount) * running).sum_by(tracks.of_contexts, tracks.size)
          shown.keys.index(shown.keys.max_by { sums[_1] })
        end

        def process_of(track) = track.thread && tables.processes[track.thread.process]
      end
    end
  end
end
