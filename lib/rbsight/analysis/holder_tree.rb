# frozen_string_literal: true

require_relative "../profile/source_path"
require_relative "process_size"

module Rbsight
  module Analysis
    # The paths from the roots to the objects that were alive at the end, added up over the processes. Of a process
    # with several periods only the last counts, as each has the whole heap.
    class HolderTree
      SUMS = %i[objects bytes retained_bytes retained_objects grown_bytes].freeze
      COLLECTIONS = %w[Array Hash Set].freeze

      # One step of a path, and all the objects that it leads to.
      class Node
        attr_reader :parent, :children, :origins
        attr_accessor :dominator, :other_holder, :repeats, *SUMS

        def initialize(parent, row)
          @parent = parent
          @row = row
          @children = {}
          @origins = []
          @objects = @bytes = @retained_bytes = @retained_objects = @grown_bytes = 0
        end

        def child(row) = children[[row.name, row.class_name, row.file, row.line]] ||= Node.new(self, row)
        def name = @row&.name.to_s
        def class_name = @row&.class_name.to_s
        def block = @row&.file&.then { "block at #{Model::SourcePath.place(_1, @row&.line)}" }
        def collection? = COLLECTIONS.include?(class_name)
        def path = parent&.then { [*_1.path, self] } || []
        def descendants = children.values.flat_map { [_1, *_1.descendants] }

        # The bytes of all that has its shortest path through here, shared or not.
        def reached_bytes = @reached_bytes ||= bytes + children.values.sum(&:reached_bytes)

        # A reference without a name goes by what it leads to.
        def words = [(name unless name.empty?), block].compact.then { _1.empty? ? [class_name] : _1 }
      end

      # The recorder's own limit. A file could claim more, and these methods recurse.
      MAX_DEPTH = 64

      attr_reader :root

      def initialize(tables)
        @root = Node.new(nil, nil)
        origins = tables.holder_origins.group_by(&:process)
        by_process = tables.holders.group_by(&:process)
        by_process.keys.group_by { tables.processes[_1].pid }.each_value do |ids|
          last = ids.max_by { tables.processes[_1].started_at_ns }
          add_process(by_process.fetch(last), origins.fetch(last, []))
        end
        # The roots that are too small for a row.
        live = ProcessSize.of(tables).last&.fetch(:live) || 0
        root.bytes = [live - root.children.values.sum(&:reached_bytes), 0].max
      end

      def empty? = root.children.empty?

      private

      # Rows refer to each other by their number in the process, from 1.
      def add_process(rows, origins)
        nodes = [root]
        depths = [0]
        rows.each do |row|
          parent = depths.fetch(row.parent, MAX_DEPTH) < MAX_DEPTH ? row.parent : 0
          depths << (depths.fetch(parent) + 1)
          nodes << nodes.fetch(parent).child(row)
        end
        rows.each.with_index(1) { |row, number| add_row(nodes.fetch(number), row, nodes) }
        origins.each { nodes[_1.holder]&.origins&.push(_1) }
      end

      # With --every, growth is an estimate.
      def add_row(node, row, nodes)
        if row.retained_bytes >= node.retained_bytes
          node.dominator = nodes.fetch(row.dominator, root).then { node.parent&.path&.include?(_1) ? _1 : root }
          node.other_holder = (nodes[row.other_holder] if row.other_holder.positive?)
        end
        node.repeats ||= row.repeats
        SUMS.each { node.public_send(:"#{_1}=", node.public_send(_1) + row[_1]) }
        node.grown_bytes = [node.grown_bytes, node.retained_bytes].min
      end
    end
  end
end
