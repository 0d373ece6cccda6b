# frozen_string_literal: true

require_relative "../holder_notes"

module Rbsight
  module Report
    module Html
      # The holders as the page reads them.
      class HolderRows
        LISTED = 8
        # Of the heap. It keeps the page small.
        LEAST_SHARE = 0.0005

        def initialize(view)
          @notes = view.holder_notes
          @root = @notes.holders.tree.root
        end

        def to_h
          return if @root.children.empty?

          listed = @notes.holders.to_a.first(LISTED) | @notes.holders.by_growth.first(LISTED / 2)
          { listed: listed.map { holder(_1) }, tree: branch(@root, "All live objects") }
        end

        private

        def holder(holder)
          { path: HolderNotes.path(holder.steps), retained: holder.retained_bytes, grown: holder.grown_bytes,
            details: @notes.details(holder) }
        end

        def branch(node, label)
          children = node.children.values.select { _1.reached_bytes >= @root.reached_bytes * LEAST_SHARE }
          { label:, reached: node.reached_bytes, retained: node.parent ? node.retained_bytes : node.reached_bytes,
            grown: node.grown_bytes,
            children: children.sort_by { -_1.reached_bytes }.map { branch(_1, HolderNotes.step(_1.words, _1, true)) } }
        end
      end
    end
  end
end
