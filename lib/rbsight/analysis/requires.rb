# frozen_string_literal: true

require_relative "places"

module Rbsight
  module Analysis
    # The tree of loaded files. What `require` and its wrappers do themselves counts toward the file that they load.
    class Requires
      Node = Struct.new(:file, :parent, :own, :total, :children)
      # RubyGems, Bundler, Bootsnap and Zeitwerk all give their wrappers these names.
      LOADERS = /\bKernel[#.](?:require|require_relative|load)\z/
      TOP = "<top (required)>"
      # What a file's top level is called if it comes from a cache of compiled code.
      CACHED_TOPS = %w[<main> <compiled>].freeze
      NO_FILE = "(no Ruby file)"

      # The files that no other loaded, the costliest first.
      attr_reader :roots

      def initialize(tables)
        @tables = tables
        @functions = tables.functions_of_stacks
        @roots = []
        @nodes = {}
        @by_stack = {}
        find_files_and_calls
        add_up
      end

      def to_a = @nodes.values.select { _1.total.positive? }.sort_by { [-_1.total, _1.file] }
      def total = roots.sum(&:total)

      # The amount of each gem's own files, the costliest first.
      def by_gem
        sums = to_a.group_by { Places.gem_of(_1.file) }.transform_values { _1.sum(&:own) }
        sums.sort_by { |gem, own| [-own, gem] }
      end

      private

      attr_reader :tables

      def function_at(stack) = tables.functions[@functions[stack]]

      # For each stack, the top level that it is in, and the outermost call of a loader since then; or -1.
      def find_files_and_calls
        loaders = tables.stack_flags { LOADERS.match?(_1.name) }
        @tops = top_levels(loaders)
        @files = tables.innermost_stacks(@tops)
        depths = tables.parents.sum_down(loaders)
        since = depths - @files.at_least(0).choose(depths.take(@files), 0)
        @calls = since.choose(tables.innermost_stacks(loaders * (since - 1).choose(0, 1)), -1)
      end

      def top_levels(loaders)
        not_native = tables.innermost_stacks(tables.stack_flags { _1.kind != "native" })
        below_loader = loaders.take(not_native.take(tables.parents)).at_least(1)
        cached = tables.stack_flags { _1.file && CACHED_TOPS.include?(_1.name) }
        tables.stack_flags { _1.file && _1.name == TOP } + (cached * below_loader)
      end

      def add_up
        amounts = tables.by_stack(tables.amount)
        own = @calls.at_least(0).choose(0, amounts).sum_by(@files, amounts.size)
        tops = @tops.rows_at_least(1).to_a.each { node_at(_1).own += own[_1] }
        loaded = tops.group_by { tables.parents[_1].negative? ? -1 : @calls[tables.parents[_1]] }
        loading = amounts.sum_by(@calls, amounts.size)
        loading.rows_at_least(1).to_a.each { share(_1, loading[_1], loaded.fetch(_1, [])) }
        sum_totals
      end

      def sum_totals
        @nodes.values.reverse_each do |node|
          node.total = node.own + node.children.sum(&:total)
          node.children.sort_by! { [-_1.total, _1.file] }
        end
        roots.sort_by! { [-_1.total, _1.file] }
      end

      # Where one call path loads several files, the longer ones take more. An extension, or a file that was loaded
      # before, has no top level, and counts toward the file that asked for it.
      def share(call, amount, tops)
        return (@by_stack[@files[call]] || node(nil, NO_FILE)).own += amount if tops.empty?

        lengths = tops.uniq { function_at(_1).file }.to_h { [_1, [function_at(_1).last_line.to_i, 1].max] }
        left = lengths.values.sum
        lengths.each do |top, length|
          part = amount * length / left
          node_at(top).own += part
          amount -= part
          left -= length
        end
      end

      # Parents come first, so theirs are known.
      def node_at(top)
        above = tables.parents[top]
        @by_stack[top] ||= node((@by_stack[@files[above]] if above >= 0), function_at(top).file.to_s)
      end

      def node(parent, file)
        siblings = parent&.children || roots
        @nodes[[parent.object_id, file]] ||= Node.new(file, parent&.file, 0, 0, []).tap { siblings << _1 }
      end
    end
  end
end
