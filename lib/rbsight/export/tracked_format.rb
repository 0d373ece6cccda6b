# frozen_string_literal: true

require_relative "format"
require_relative "json_writer"
require_relative "sequence"
require_relative "tracks"

module Rbsight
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

      # The tracks worth showing, as [id, its rows], in their own order.
      def shown(sequence)
        all = sequence.ranges.each_with_index.map { |rows, id| [id, rows] }
        filled = all.select { |_, rows| rows.any? }
        filled.empty? ? all.first(1) : filled
      end

      # The place, among those shown, of the track that ran the most.
      def busiest(shown)
        running = Column.from(tables.contexts.map { Activity::WAITING.include?(_1.state) ? 0 : 1 })
        sums = (tables.by_context(amount) * running).sum_by(tracks.of_contexts, tracks.size)
        shown.each_index.max_by { sums[shown[_1].first] }
      end

      def process_of(track) = track.thread && tables.processes[track.thread.process]
    end
  end
end
