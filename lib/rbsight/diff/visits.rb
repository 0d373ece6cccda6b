# frozen_string_literal: true

module Rbsight
  module Diff
    # How often the timelines show each method being entered. Samples come at even intervals, so a visit is timed to
    # within one of them, however long it lasts: a method that runs in one piece is measured almost exactly.
    class Visits
      def initialize(tree, runs)
        @tree = tree
        @weights = runs.map { _1.tables.total("time").fdiv([_1.tables.total("samples"), 1].max) }
        @counts = runs.map { count(_1) }
      end

      # For each run, the most that sampling adds to the variance of a method's :own or :total time.
      def variance(id, kind) = @counts.zip(@weights).map { |counts, weight| counts.fetch(kind)[id] * (weight.to_f**2) }

      private

      attr_reader :tree

      # A step enters the nodes from its own up to, and without, those that it shares with the last.
      def count(run)
        from, to = steps(run)
        moves = (to - from).choose(1, 0)
        arrivals = moves.sum_by(to, tree.size)
        shared = moves.sum_by(tree.parents.common_stacks(from, to), tree.size)
        { own: tree.own(arrivals), total: tree.total(arrivals - shared) }
      end

      # [the node of the thread's last span or -1, that of this one] for each span.
      def steps(run)
        spans = run.tables.timeline
        threads = Column.from(run.tables.contexts.map(&:thread)).take(spans.fetch("context"))
        by_time = spans.fetch("start_ns").order
        rows = by_time.take(threads.take(by_time).order)
        nodes = tree.nodes(run, spans.fetch("stack").take(rows))
        earlier = Column.ids(rows.size) - 1
        [(threads.take(rows) - threads.take(rows.take(earlier))).choose(-1, nodes.take(earlier)), nodes]
      end
    end
  end
end
