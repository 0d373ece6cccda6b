# frozen_string_literal: true

module Rbsight
  module CallSites
    # Who is to blame for a profile's invalidations: for each, the innermost line of the project's own code.
    class Invalidations
      # `names` counts what was hit. `stack` is the commonest one, as [function, line] pairs from the inside out.
      # `by_context` splits `times`.
      Blame = Struct.new(:file, :line, :cause, :times, :names, :stack, :by_context) do
        def name = names.keys.first
      end

      # While a file loads, the same stack may define the same name this often and still be a one-off.
      LOADING_REPEATS = 9
      LOADS = /\A(?:<(?:class|module):|singleton class\z|.*[#.]require(?:_relative)?\z)/
      # Programs are run this way as often as they are loaded.
      RUNS = /\AKernel[#.]load\z/
      # A C extension defines its methods straight from here, so the same name in many classes looks like a repeat.
      EXTENSION_SETUP = /[#.]require(?:_relative)?\z|\.(?:so|bundle)\z/
      TOP_LEVEL = ["<main>", "<top (required)>"].freeze

      def initialize(tables)
        @tables = tables
        @functions = tables.functions_of_stacks
        @lines = tables.frames.fetch("line").take(tables.stacks.fetch("frame"))
        @innermost_ruby = innermost { !_1.core? }
        @innermost_own = innermost { !_1.core? && Model::SourcePath.origin(_1.file) == :app }
        @loading = tables.parents.inherit(Column.from(tables.functions.map { loading_mark(_1) }).take(@functions))
        @boot, @steady = tables.invalidations.partition { boot?(_1) }
      end

      # How many were one-off definitions.
      def at_boot = @boot.sum(&:times)

      # The others, the most frequent first.
      def to_a
        groups = @steady.group_by { |row| [*place(blamed(row.stack)), row.cause] }
        groups.map { |(file, line, cause), rows| blame(file, line, cause, rows) }
              .sort_by { [-_1.times, _1.file, _1.line, _1.cause] }
      end

      private

      # For each stack, the innermost one at or above it whose function the block accepts, or -1.
      def innermost(&) = @tables.innermost_stacks(@tables.stack_flags(&))

      def loading_mark(function)
        return 0 if RUNS.match?(function.name)

        LOADS.match?(function.name) ? 1 : -1
      end

      def function(stack) = @tables.functions[@functions[stack]]
      def blamed(stack) = [@innermost_own[stack], @innermost_ruby[stack], stack].find { _1 >= 0 }
      def place(stack) = [function(stack).file || "(no Ruby code)", @lines[stack]]

      # However early it comes, a line of the project's that empties a cache in use is to blame for the misses.
      def empties_warm_cache?(stack)
        return false unless @tables.metric?("emptied_caches")

        own = @innermost_own[stack]
        own >= 0 && own == @innermost_ruby[stack] && (@emptied ||= @tables.by_stack("emptied_caches"))[stack].positive?
      end

      def boot?(row)
        return true if EXTENSION_SETUP.match?(function(row.stack).name)
        return false if empties_warm_cache?(row.stack)
        return row.times <= LOADING_REPEATS if @loading[row.stack] == 1

        ruby = @innermost_ruby[row.stack]
        row.times == 1 && (ruby.negative? || TOP_LEVEL.include?(function(ruby).name))
      end

      def blame(file, line, cause, rows)
        names = rows.group_by(&:name).transform_values { _1.sum(&:times) }.sort_by { |name, times| [-times, name] }.to_h
        stack = Enumerator.produce(rows.max_by(&:times).stack) { @tables.parents[_1] }.take_while { _1 >= 0 }
        by_context = rows.group_by(&:context).transform_values { _1.sum(&:times) }
        Blame.new(file, line, cause, rows.sum(&:times), names, stack.map { [function(_1), @lines[_1]] }, by_context)
      end
    end
  end
end
