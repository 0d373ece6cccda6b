# frozen_string_literal: true

require_relative "../analysis/heap_holders"
require_relative "../analysis/process_size"
require_relative "units"

module Rbsight
  module Report
    # Holders and the size of the process, in words.
    class HolderNotes
      LINES = 2
      PARTS = { live: "live objects", free: "free slots and garbage", jit: "JIT code", rest: "the rest" }.freeze
      # Less growth than this says nothing about a program.
      LEAST_GROWTH = 10_000_000

      # As in "Bus → @listeners → Hash value (122 Array)". The class stands where the count changes, and at the end.
      def self.path(steps)
        Analysis::HeapHolders.phrases(steps).map do |words, node|
          step(words, node, node.equal?(steps.last))
        end.join(" → ")
      end

      def self.step(words, node, last)
        count = Units.count(node.objects) if node.objects > [node.parent&.objects || 1, 1].max
        type = node.class_name if (count || last) && !node.block && words != [node.class_name]
        about = ["#{count} #{type}".strip, node.repeats ? "a chain" : ""].reject(&:empty?)
        "#{words.join(" → ")}#{" (#{about.join(", ")})" if about.any?}"
      end

      def initialize(tables)
        @tables = tables
        @sizes = Analysis::ProcessSize.of(tables)
      end

      def holders = @holders ||= Analysis::HeapHolders.new(@tables)
      def sizes = @sizes.empty? ? [] : [size, growth_outside].compact

      def top_holder
        holder = holders.by_growth.first or return

        "The holder that grew most, by #{Units.bytes(holder.grown_bytes)}: #{HolderNotes.path(holder.steps)}. " \
          "-f holders lists them."
      end

      def details(holder) = [sharing(holder), makers(holder)].compact

      private

      def sharing(holder)
        return unless holder.shared

        other = holder.shared_with
        "shared with #{other ? HolderNotes.path(other) : "another holder"}: freed only when all let go"
      end

      def makers(holder)
        lines = holders.lines_of(holder)
        return if lines.empty?

        all = lines.sum(&:bytes)
        shown = lines.first(LINES).select { _1.equal?(lines.first) || _1.bytes * 20 >= all }
        "made at #{shown.map { "#{Model::SourcePath.place(_1.file, _1.line)} (#{_1.bytes * 100 / all}%)" }.join(", ")}"
      end

      def both(part) = @sizes.map { _1.fetch(part) }
      def growth(part) = both(part).last - both(part).first
      def change(part) = both(part).map { Units.amount(_1, "bytes") }.join(" → ")

      def size
        parts = PARTS.filter_map { |part, name| "#{name} #{change(part)}" if both(part).any?(&:positive?) }
        "#{both(:resident).all?(&:zero?) ? "Heap" : "Process size #{change(:resident)}"}: #{parts.join(", ")}."
      end

      def growth_outside
        return if growth(:resident) < LEAST_GROWTH

        if growth(:rest) * 2 > growth(:resident)
          "Most of the growth is not in Ruby objects. That usually means newly loaded libraries, room that malloc " \
            "kept after a peak (MALLOC_ARENA_MAX=2 may help), or a leak in a C extension. rbsight's tables count too."
        elsif growth(:live) * 2 < growth(:resident)
          "Most of the growth is not in live objects, but in garbage and in room that was kept after a peak."
        end
      end
    end
  end
end
