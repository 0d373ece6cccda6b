# frozen_string_literal: true

require_relative "../analysis/events"
require_relative "../analysis/requires"
require_relative "../analysis/tails"
require_relative "../analysis/waits"
require_relative "wait_words"

module Rbsight
  module Report
    # What stands out in a profile and has a line of the application to blame, the most telling first. The viewer shows
    # these too. For the last three kinds it adds up the figures under its own filters, and is given the thresholds.
    class Findings
      # `flags` are those of `rbsight report` that show more.
      Finding = Struct.new(:kind, :figure, :text, :flags)
      # A tail or a file that takes less than this is not felt.
      NOTICEABLE_NS = 20_000_000
      # A figure stands out if it is at least one part in so many of its whole.
      ONE_IN = { lock: 20, gvl: 10, n_plus_one: 200, gc: 20, hot_method: 10, blame: 3 }.freeze

      def initialize(view)
        @view = view
        @tables = view.tables
      end

      def to_a(kinds = %i[deadlock tail lock gvl slow_require n_plus_one gc hot_method], most: kinds.size)
        return [] unless tables.unit == "nanoseconds" && !tables.sites? && view.whole.positive?

        kinds.lazy.filter_map { __send__(_1) }.first(most)
      end

      private

      attr_reader :view, :tables

      def waits = @waits ||= Analysis::Waits.new(tables, view.unfiltered)
      def share(time) = Units.percent(time, view.whole)
      def stands_out?(kind, part, whole = view.whole) = part * ONE_IN.fetch(kind) >= whole
      def found(kind, figure, text, *flags) = Finding.new(kind, figure, text, flags)

      def deadlock
        waits.deadlocks.first&.then { found(:lock, "Deadlock", WaitWords.deadlock(_1), "-f", "waits") }
      end

      def tail
        candidates = view.latencies.select { _1.times >= Analysis::Tails::FEWEST_ENTRIES && _1.max_ns >= NOTICEABLE_NS }
        return if candidates.empty? || !tables.samples?

        tails = Analysis::Tails.new(view.unfiltered)
        worst = candidates.filter_map { tails.of(_1) }.select { explained?(_1) }.max_by(&:excess_ns) or return
        found(:tail, Units.duration(worst.excess_ns), WaitWords.tail(worst, most: 1), "-f", "slowest")
      end

      def explained?(tail)
        tail.excess_ns >= NOTICEABLE_NS && tail.parts.first(1).any? do |cause, line, time|
          line.own? && !Analysis::Causes::ANYWHERE.include?(cause) && stands_out?(:blame, time, tail.excess_ns)
        end
      end

      def lock
        row = waits.to_a.find { %w[lock pool].include?(_1.kind) && _1.line.own? }
        return unless row && stands_out?(:lock, row.total_ns)

        holder = waits.holders(row).first
        held = ", held by #{WaitWords.holder(holder)}" if holder && stands_out?(:blame, holder.total_ns, row.total_ns)
        found(:lock, share(row.total_ns),
              "#{share(row.total_ns)} of the time is spent #{WaitWords.at(row.kind, row.line)}#{held}.", "-f", "waits")
      end

      def gvl
        rows = waits.to_a.select { _1.kind == "gvl" }
        time = rows.sum(&:total_ns)
        holder = waits.holders(*rows).first if stands_out?(:gvl, time)
        return unless holder&.line&.own? && stands_out?(:blame, holder.total_ns, time)

        found(:gvl, share(holder.total_ns), "#{share(holder.total_ns)} of the time is spent waiting for the GVL, " \
                                            "held by #{WaitWords.holder(holder)}.", "-f", "waits")
      end

      # A file that takes nearly all the time is the program itself.
      def slow_require
        requires = Analysis::Requires.new(tables)
        own = requires.to_a.select { _1.file.end_with?(".rb") && Model::SourcePath.origin(_1.file) == :app }
        node = own.max_by(&:own)
        return unless node && node.own >= NOTICEABLE_NS && (node.own * 10).between?(view.whole, view.whole * 8)

        found(:require, share(node.own), "#{share(node.own)} of the time goes to loading " \
                                         "#{Model::SourcePath.short(node.file)}.", "-f", "requires")
      end

      def n_plus_one
        row = Analysis::Events.new(tables).to_a.find { Analysis::Events.n_plus_one?(_1) && _1.file }
        return unless row && stands_out?(:n_plus_one, row.duration_ns)

        found(:n_plus_one, share(row.duration_ns),
              "#{share(row.duration_ns)} of the time goes to a likely N+1 query at " \
              "#{Model::SourcePath.place(row.file, row.line)}, which runs #{row.repeats.to_f.round} times in one " \
              "request or job.", "-f", "events")
      end

      def gc
        states = view.activity.by_state
        time = states.fetch("gc_mark", 0) + states.fetch("gc_sweep", 0)
        working = time + states.fetch("running", 0)
        return unless time >= NOTICEABLE_NS && stands_out?(:gc, time, working)

        blamed = blamed_line(tables.by_stack_where { _1.state&.start_with?("gc") }) or return
        figure = Units.percent(time, working)
        found(:gc, figure, "#{figure} of the running time goes to collecting garbage, " \
                           "#{Units.percent(blamed[1], time)} of it set off at #{blamed[0]}.",
              "--state", "gc", "--by", "line", "--hide-gems")
      end

      def hottest
        view.function_rows.select { %w[ruby c].include?(tables.functions[_1.id].kind) }.max_by { _1.running || _1.own }
      end

      # Chosen by its running time, but given with all its self time, as in the table below it.
      def hot_method
        row = hottest or return
        time = row.running || row.own
        return unless time >= NOTICEABLE_NS && stands_out?(:hot_method, time)

        blamed = blamed_line((tables.functions_of_stacks - row.id).choose(0, tables.by_stack(tables.amount))) or return
        name = tables.functions[row.id].name
        found(:hot_method, share(row.own),
              "#{share(row.own)} of the time is spent in #{name} itself, above all at #{blamed[0]}.",
              "-f", tables.lines? ? "annotate" : "tree", "--focus", name)
      end

      # A line of the application that has a third or more of these amounts, and how much.
      def blamed_line(by_stack)
        lines = @lines ||= Analysis::OwnLines.new(tables)
        sums = Hash.new(0)
        by_stack.rows_at_least(1).to_a.each { sums[lines.of(_1)] += by_stack[_1] }
        line, part = sums.max_by(&:last)
        [line, part] if line&.own? && part && stands_out?(:blame, part, by_stack.sum)
      end
    end
  end
end
