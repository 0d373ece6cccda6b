# frozen_string_literal: true

require_relative "breakdown"
require_relative "causes"
require_relative "changes"
require_relative "holder_changes"
require_relative "inputs"
require_relative "joint_tree"
require_relative "work"

module Rbsight
  # Compares profiles: what changed, and whether by more than noise.
  module Diff
    # The changes of every metric. The total is cheap; the methods are matched only when they are asked for.
    class Comparison
      # `cause` is :own or :total for a method that accounts for a change in that figure. `others` has the Change of
      # its own figure in each other metric.
      Row = Struct.new(:id, :function, :own, :total, :cause, :others)

      attr_reader :inputs, :main, :others

      # `look` is as for Judge. `by` is a label or one of Groups' keys. With `elapsed`, whole runs are judged by how
      # long they took, which is less than their threads' times add up to.
      def initialize(inputs, by: nil, whole_run: false, drift: nil, look: nil, elapsed: false)
        @inputs = inputs
        @by = by
        whole = Work.new(runs, inputs.before.size, [])
        work = whole_run ? whole : Work.of(runs, inputs.before.size, by)
        check(work, elapsed &&= work.whole?)
        @main, *@others = inputs.metrics.map do |metric|
          totals = runs.map { _1.recorded.duration_ns.to_f } if elapsed && metric == "time"
          # What stays in memory is there for all requests together.
          Changes.new(self, metric, metric.start_with?("retained") && !by ? whole : work, look:, drift:, totals:)
        end
      end

      def tables = runs.first.tables
      def tree = @tree ||= JointTree.new(runs)

      # The share by which the whole grew, if that is significant.
      def established = main.total.significant ? main.total.share : 0.0

      def verdict
        return established.positive? ? :worse : :better if main.total.significant

        main.shifted? ? :mixed : :unchanged
      end

      def causes = @causes ||= main.total.significant ? Causes.new(tree, main).to_a : []

      def holders = @holders ||= HolderChanges.new(inputs).rows
      def breakdown = @breakdown ||= (@by || usual_key)&.then { Breakdown.new(self, _1) }

      # The causes first; then the other changes that are significant, and the rest, by the change of their own amount.
      def rows
        @rows ||= begin
          leading = causes.map(&:id)
          present.map { row(_1) }.sort_by { [leading.index(_1.id) || leading.size, *rank(_1), _1.function.name, _1.id] }
        end
      end

      private

      def runs = inputs.runs

      # The unit of work, if there is more to say of it than the total.
      def usual_key
        key, count = (main.work.shared + main.work.unshared).map(&:first).tally.max_by(&:last)
        key if count.to_i > 1 || tables.events.any?
      end

      def check(work, elapsed)
        if !work.whole? && work.shared.empty?
          raise Error, "cannot compare by #{@by}: the runs have no value of that label in common"
        end
        return if elapsed || !Run::TIMES.include?(inputs.metrics.first)

        empty = runs.find { _1.by_context(inputs.metrics.first).sum.zero? }
        raise Error, "cannot compare #{empty.name}: it has no measured time, or none that the filters keep" if empty
      end

      def present
        [main, *others].flat_map(&:sides).map { tree.total(_1).at_least(1) }.reduce(:+).rows_at_least(1).to_a
      end

      def row(id)
        Row.new(id, tree.functions[id], main.of(id, :own), main.of(id, :total),
                causes.find { _1.id == id }&.kind, others.to_h { [_1.metric, _1.of(id, :own)] })
      end

      def rank(row)
        [row.own.significant ? 0 : 1, -row.own.change.abs, -row.total.change.abs,
         -row.others.values.sum { _1.change.abs }]
      end
    end
  end
end
