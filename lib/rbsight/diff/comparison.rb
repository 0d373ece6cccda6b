# frozen_string_literal: true

require_relative "changes"
require_relative "inputs"
require_relative "joint_tree"

module Rbsight
  # Compares profiles: what changed, and whether by more than noise.
  module Diff
    # The changes of every metric, and the methods in the order in which they matter.
    class Comparison
      # `cause` is :own or :total for a method that accounts for a change in that figure. `others` has the Change of
      # its own figure in each other metric.
      Row = Struct.new(:id, :function, :own, :total, :cause, :others)

      attr_reader :inputs, :tree, :main, :others

      def initialize(inputs, drift: nil)
        @inputs = inputs
        runs = inputs.runs
        @tree = JointTree.new(runs)
        @main, *@others = [runs.first.metric, *runs.map(&:other_metrics).reduce(:&)].map do |metric|
          Changes.new(tree, runs, inputs.sides, metric, drift)
        end
      end

      def tables = inputs.runs.first.tables

      # The share by which the whole grew, as far as that is beyond noise. From nothing, any growth is infinite.
      def established = main.established.zero? ? 0.0 : main.established.fdiv(main.total.before)

      def verdict
        return :unchanged unless main.significant?
        return :mixed if established.abs < 0.001

        established.positive? ? :worse : :better
      end

      # The causes first; then the other changes that are significant, and the rest, by the change of their own amount.
      def rows
        @rows ||= begin
          leading = (main.causes.empty? ? [*[main.likeliest].compact] : main.causes).map(&:id).uniq
          present.map { row(_1) }.sort_by { [leading.index(_1.id) || leading.size, *rank(_1), _1.function.name, _1.id] }
        end
      end

      private

      def present = [main, *others].map { _1.figures.sizes(:total).at_least(1) }.reduce(:+).rows_at_least(1).to_a

      def row(id)
        Row.new(id, tree.functions[id], main.of(id, :own), main.of(id, :total),
                main.causes.find { _1.id == id }&.kind, others.to_h { [_1.metric, _1.of(id, :own)] })
      end

      def rank(row)
        [row.own.significant ? 0 : 1, -row.own.adjusted.abs, -row.total.adjusted.abs,
         -row.others.values.sum { _1.change.abs }]
      end
    end
  end
  private_constant :Diff
end
