# frozen_string_literal: true

require_relative "../profile/source_path"

module Rbsight
  module Analysis
    # For a core method, which has no source to show, the line that is most to blame for its self amount: the innermost
    # of the application's own, or else the innermost.
    class CallingLines
      Line = Struct.new(:file, :line, :amount)

      # For each stack, that line's frame, or -1.
      def self.frames_to_blame(tables)
        own = tables.innermost_frames { Model::SourcePath.own?(_1) }
        own.at_least(0).choose(own, tables.innermost_frames { !_1.core? })
      end

      def initialize(tables)
        @tables = tables
        functions = tables.functions_of_stacks
        frames = CallingLines.frames_to_blame(tables)
        pairs, firsts = functions.number_pairs(frames)
        @amounts = tables.by_stack(tables.amount).sum_by(pairs, firsts.size)
        @callees = functions.take(firsts)
        @frames = frames.take(firsts)
      end

      # nil if no line is known.
      def of(function)
        pairs = (@callees.at_least(function) - @callees.at_least(function + 1)) * @frames.at_least(0) * @amounts
        lines = pairs.rows_at_least(1).to_a.group_by { @tables.place_of(@frames[_1]) }
        lines.map { |(file, line), some| Line.new(file, line, some.sum { @amounts[_1] }) }.max_by(&:amount)
      end
    end
  end
end
