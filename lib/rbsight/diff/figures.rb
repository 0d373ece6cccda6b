# frozen_string_literal: true

require_relative "part"
require_relative "visits"

module Rbsight
  module Diff
    # One metric of all the runs, by node, from which Parts are cut.
    class Figures
      SLICES = 8
      VARIANCES = %i[sampling lumps].freeze

      def self.of(tree, runs, metric)
        unit = [runs.map { _1.tables.total(metric) }.max.to_i / 1_000_000_000, 1].max
        by_run = runs.map { |run| run.members(metric, unit).transform_values { tree.by_node(run, _1) } }
        columns = Part::MEMBERS.to_h { |name| [name, by_run.filter_map { _1[name] }] }
        return new(tree, columns, unit) unless metric == "time" && runs.all?(&:timeline?)

        new(tree, columns.merge(slices: slices(tree, runs)), unit, (Visits.new(tree, runs) if runs.none?(&:thinned?)))
      end

      def self.slices(tree, runs)
        Array.new(SLICES) do |slice|
          runs.map { tree.by_node(_1, _1.running_in(slice, SLICES), _1.tables.timeline.fetch("stack")) }.reduce(:+)
        end
      end
      private_class_method :slices

      # `columns` has a list for each member of Part. Its variances are in `unit` squared. `uncut` are the figures
      # that these were cut from.
      def initialize(tree, columns, unit, visits = nil, uncut = nil)
        @tree = tree
        @columns = columns
        @unit = unit
        @visits = visits
        @uncut = uncut || self
        @by_method = {}
        @sizes = {}
      end

      def whole = @whole ||= Part.new(members(@columns, &:sum))

      # `kind` is :own or :total. What is left of a method after a cut has edges that nothing counted.
      def of(id, kind)
        edges = @visits&.variance(id, kind) if sizes(kind)[id] == @uncut.sizes(kind)[id]
        Part.new(members(by_method(kind)) { _1[id] }, edges)
      end

      # A part for each of these nodes, with all that lies under it.
      def under(nodes)
        sums = transform { @tree.parents.sum_up(_1).take(nodes) }
        Array.new(nodes.size) { |row| Part.new(members(sums) { _1[row] }) }
      end

      # For each method, its amount in all the runs together.
      def sizes(kind) = @sizes[kind] ||= sum_by_method(of_nodes(0..), kind)

      # The methods whose own amount is not the same on both sides.
      def changed_own(sides)
        before = @tree.own(of_nodes(sides.before))
        after = @tree.own(of_nodes(sides.after))
        ((before * sides.after.to_a.size) - (after * sides.before.to_a.size)).choose(1, 0).rows_at_least(1)
      end

      # For each node, its own amount in these runs together.
      def of_nodes(runs) = %i[steady waiting].flat_map { @columns.fetch(_1)[runs].to_a }.reduce(:+)

      def without(nodes) = Figures.new(@tree, transform { nodes.choose(0, _1) }, @unit, @visits, @uncut)

      private

      def transform(&) = @columns.transform_values { _1.map(&) }
      def by_method(kind) = @by_method[kind] ||= transform { sum_by_method(_1, kind) }
      def sum_by_method(column, kind) = kind == :own || column.sum.zero? ? @tree.own(column) : @tree.total(column)

      # A member that the metric lacks is 0 in every run.
      def members(columns)
        none = columns.fetch(:steady).map { 0.0 }
        columns.to_h do |name, list|
          scale = VARIANCES.include?(name) ? @unit.to_f**2 : 1.0
          [name, list.empty? ? none : list.map { yield(_1) * scale }]
        end
      end
    end
  end
end
