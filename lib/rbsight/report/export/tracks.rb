# frozen_string_literal: true

module Rbsight
  module Report
    module Export
      # The parts of a profile that a tool shows apart: its threads, or the groups of --by.
      class Tracks
        # `thread` is nil for a group.
        Track = Struct.new(:name, :thread)

        attr_reader :of_contexts, :to_a

        def initialize(tables, by)
          @tables = tables
          by ? split_by_group(by.to_s) : split_by_thread
          # A tool cannot open a profile that has no track.
          @to_a = [Track.new("main")] if @to_a.empty?
        end

        def size = to_a.size
        def names = to_a.map(&:name)

        private

        def split_by_thread
          @to_a = @tables.threads.map { Track.new(_1.name, _1) }
          @of_contexts = Column.from(@tables.contexts.map(&:thread))
        end

        # CallPaths#grouped has left each context only the label of its group.
        def split_by_group(key)
          ids = {}
          @of_contexts = Column.from(@tables.contexts.map { ids[_1.labels[key]] ||= ids.size })
          @to_a = ids.keys.map { Track.new(_1 ? "#{key}=#{_1}" : "(no #{key})") }
        end
      end
    end
  end
end
