# frozen_string_literal: true

require_relative "../profile/source_path"

module Rbsight
  module Analysis
    # The line that each stack is known by: the innermost of the application's own, or else the innermost.
    class OwnLines
      # A line of code, or a core method.
      class Line
        attr_reader :function, :number

        def initialize(function, number)
          @function = function
          @number = number.nonzero? || function.line
        end

        def own? = Model::SourcePath.own?(function)
        def place = (Model::SourcePath.place(function.file, number) unless function.core?)
        def to_s = place || function.name
        def to_h = { function: function.name, file: function.file, line: number }
      end

      def initialize(tables)
        @tables = tables
        own = tables.innermost_frames { Model::SourcePath.own?(_1) }
        methods = tables.method_frames
        @frames = own.at_least(0).choose(own, methods.at_least(0).choose(methods, tables.stacks.fetch("frame")))
        @lines = {}
      end

      # Equal lines are the same object.
      def of(stack)
        key = %w[function line].map { @tables.frames.fetch(_1)[@frames[stack]] }
        @lines[key] ||= Line.new(@tables.functions[key[0]], key[1])
      end
    end
  end
end
