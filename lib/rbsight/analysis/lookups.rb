# frozen_string_literal: true

module Rbsight
  module Analysis
    # The time that a native profile spent in finding methods after an inline cache had missed, by call site.
    class Lookups
      # `function` and `line` are of the caller, which may be a C method. `name` is nil where it is not known.
      Site = Struct.new(:function, :line, :name, :time, :samples)

      def initialize(tables)
        @tables = tables
      end

      # Hottest first.
      def to_a
        times = totals("time")
        samples = totals("samples")
        sites = lookup_stacks.group_by { site_of(_1) }.map do |site, stacks|
          Site.new(*site, stacks.sum { times[_1] }, stacks.sum { samples[_1] })
        end
        sites.select { _1.samples.positive? }.sort_by { [-_1.time, _1.function, _1.line] }
      end

      private

      def totals(metric) = @tables.parents.sum_up(@tables.by_stack(metric))
      def functions = @functions ||= @tables.functions_of_stacks
      def calling_frames = @calling_frames ||= @tables.method_frames

      def lookup_stacks
        is_lookup = Column.from(@tables.functions.map { _1.role == "lookup" ? 1 : 0 })
        is_lookup.take(functions).rows_at_least(1).to_a.reject { calling_frames[_1].negative? }
      end

      def site_of(stack)
        place = %w[function line].map { @tables.frames.fetch(_1)[calling_frames[stack]] }
        [*place, @tables.functions[functions[stack]].name[/\A\(lookup of (.*)\)\z/m, 1]]
      end
    end
  end
end
