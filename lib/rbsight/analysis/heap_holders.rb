# frozen_string_literal: true

require_relative "calling_lines"
require_relative "holder_tree"

module Rbsight
  module Analysis
    # The few places in a HolderTree that are worth naming: where one object holds many, or a large one stands alone.
    # A class that only leads to such a place is not one itself.
    class HeapHolders
      # `node` has the figures. `steps` go on below it, to what most of its bytes are.
      class Holder
        attr_reader :node, :steps, :shared

        def initialize(node, steps, shared)
          @node = node
          @steps = steps
          @shared = shared
        end

        def retained_bytes = node.retained_bytes
        def grown_bytes = node.grown_bytes
        def shared_with = (node.other_holder&.path if shared)
      end

      Line = Struct.new(:file, :line, :bytes)
      # Of the heap or its growth, below which a holder counts toward the one above it.
      LEAST_SHARE = 0.002
      MOST_STEPS = 6

      # The words of a path, with each constant joined to its module.
      def self.words(steps) = phrases(steps).flat_map(&:first)

      # [words, the node] for each step.
      def self.phrases(steps)
        steps.each_with_object([]) do |node, phrases|
          words = node.words
          if node.name.start_with?("::") && node.parent.equal?(steps.first)
            words[0] = "#{steps.first.name}#{node.name}".delete_prefix("Object::")
            phrases.clear
          end
          phrases << [words, node]
        end
      end

      attr_reader :tree

      def initialize(tables)
        @tables = tables
        @tree = HolderTree.new(tables)
        @least_bytes = tree.root.reached_bytes * LEAST_SHARE
        @least_growth = [tree.root.children.values.sum(&:grown_bytes) * LEAST_SHARE, 1000].max
        @shared = {}.compare_by_identity
        find_candidates(tree.root, tree.root)
      end

      # The largest first.
      def to_a
        @to_a ||= begin
          inner = @shared.keys.group_by { dominating_candidate(_1) }
          @shared.select { |node, _| stands_alone?(node, inner.fetch(node, [])) }
                 .map { |node, shared| Holder.new(node, node.path + contents(node), shared) }
                 .sort_by { [-_1.retained_bytes, HeapHolders.words(_1.steps)] }
        end
      end

      def by_growth = to_a.select { _1.grown_bytes >= @least_growth }.sort_by { -_1.grown_bytes }

      # The lines that made a holder's objects while recording: the application's innermost, or else the innermost.
      def lines_of(holder)
        node = holder.node
        origins = [node, *node.descendants.select { retains?(node, _1) }].flat_map(&:origins)
        origins.group_by { place_of(_1.stack) }.except(nil)
               .map { |(file, line), some| Line.new(file, line, some.sum(&:bytes)) }.sort_by { [-_1.bytes, _1.line] }
      end

      private

      def large?(node) = node.retained_bytes >= @least_bytes || node.grown_bytes >= @least_growth
      def retains?(node, other) = other.dominator&.then { _1.equal?(node) || retains?(node, _1) }
      def dominating_candidate(node) = node.dominator&.then { @shared.key?(_1) ? _1 : dominating_candidate(_1) }

      # `above` is the nearest candidate on the path. Where the path fans out, the objects count toward that one,
      # unless something else holds them too.
      def find_candidates(node, above)
        node.children.each_value do |child|
          shared = node.parent ? !retains?(above, child) : false
          single = node.parent.nil? || (above.equal?(node) && child.objects <= node.objects)
          @shared[child] = shared if large?(child) && (single || shared)
          find_candidates(child, single || shared ? child : above)
        end
      end

      def stands_alone?(node, inner)
        inner.sum(&:retained_bytes) * 2 <= node.retained_bytes ||
          (node.grown_bytes >= @least_growth && inner.sum(&:grown_bytes) * 2 <= node.grown_bytes)
      end

      # Down to the first object that is no collection or, if a block is on the way, to what that has captured.
      def contents(node)
        steps = [node]
        while steps.size <= MOST_STEPS && (child = steps.last.children.values.max_by(&:retained_bytes))
          break unless child.retained_bytes * 2 >= node.retained_bytes && retains?(node, child)

          steps << child
        end
        steps[1..(steps.rindex(&:block)&.succ || steps.index { !_1.collection? && !_1.equal?(node) })].to_a
      end

      def place_of(stack)
        frame = frames_to_blame[stack]
        @tables.place_of(frame) unless frame.negative?
      end

      def frames_to_blame = @frames_to_blame ||= CallingLines.frames_to_blame(@tables)
    end
  end
end
