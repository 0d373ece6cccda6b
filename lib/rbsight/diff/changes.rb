# frozen_string_literal: true

require_relative "causes"
require_relative "noise"

module Rbsight
  module Diff
    # How one metric changed: in all, and in each method.
    class Changes
      # `before` and `after` are means of the runs. `adjusted` is their difference less what the machine's speed
      # accounts for.
      Change = Struct.new(:before, :after, :change, :adjusted, :significant)
      KINDS = %i[own total].freeze
      # A method with less than this share of the whole is too small to be judged.
      LEAST_SHARE = { timed: 0.005, counted: 0.001 }.freeze
      # A shared machine's speed can differ twofold between runs. That is the likelier reason when several methods slow
      # down alike, but not when one method is all of the program. Most of it shows in the pace, where that is known.
      DRIFTS = { several_methods: 1.2, one_method: 0.6, paced: 0.3 }.freeze
      # The share by which the cost of tracing a call may differ between runs at the same speed.
      OVERHEAD_PLAY = 0.2

      attr_reader :metric, :figures

      def initialize(tree, runs, sides, metric, drift)
        @sides = sides
        @metric = metric
        @figures = Figures.of(tree, runs, metric)
        @noise = Noise.new(sides, figures, metric, drift || usual_drift)
        parts = candidates.to_h { [_1, figures.of(_1.first, _1.last)] }
        @noise.calibrate(parts.values.map { [_1, figures.whole - _1] })
        @limits = parts.keys.zip(@noise.limits(parts.values)).to_h
        @search = Causes.new(tree, figures, @noise, @limits) if timed?
        @widespread = timed? && total.significant && @noise.changed?(shown_by_calls? ? unchanged : remainder.whole)
      end

      def timed? = @noise.timed?
      def total = @total ||= change_of(figures.whole, @noise.changed?(figures.whole), 1.0)

      # By what share the total may differ between runs of one program.
      def margin = Math.exp(@noise.margin(figures.whole)) - 1

      def shown_by_calls? = @noise.calls.changed?(figures.whole)

      # Whether more than the machine changed in what the causes leave.
      def widespread? = @widespread

      # How many times as long the unchanged code took afterwards, which is put down to the machine.
      def speed
        before, after = @sides.means(slowdowns(figures.whole))
        unseen_speed * (after / before)
      end

      def adjusts? = @sides.paced? || unseen_speed != 1

      # A cause that went against a widespread change only changed less than the rest.
      def causes
        @causes ||= causes_found.select { (adjusted(_1.part) * _1.estimate.excess).positive? }
                                .sort_by { -adjusted(_1.part).abs }
      end

      def likeliest = (causes_found.first || @search&.likeliest unless widespread?)

      # `kind` is :own or :total.
      def of(id, kind) = change_of(figures.of(id, kind), significant.key?([id, kind]), unseen_speed)

      def significant? = total.significant || significant.any?

      # The change of the whole that noise does not explain.
      def established
        return within_calls(total.adjusted) if total.significant && (!timed? || widespread? || causes.empty?)
        return significant.keys.sum { |id, kind| kind == :own ? of(id, kind).change : 0 } unless timed?

        change = causes.sum { adjusted(_1.part).round }
        measured_speed ? change : within_calls(change)
      end

      # A part's change at the speed that the machine had before.
      def adjusted(part, speed = unseen_speed)
        before, after = @sides.means(part.reported)
        return after - before if (speed == 1 && !@sides.paced?) || after.zero?

        steady = @sides.means(part.steady)
        change = ((steady.last / speed) - steady.first) * @sides.means(slowdowns(part)).first
        [change - overhead_in(change, part, speed) - waiting_saved(part), -before].max
      end

      private

      # For each run, how many times as long the part took as it would have at the even pace.
      def slowdowns(part) = part.measured.zip(part.steady).map { |measured, even| even.zero? ? 1.0 : measured / even }

      def waiting_saved(part) = @sides.means(part.waiting).then { |before, after| before - after }

      # The part of the speed that the pace does not show.
      def unseen_speed = @unseen_speed ||= measured_speed&.then { _1 if (_1 - 1).abs > 0.0005 } || 1.0

      def usual_drift
        return DRIFTS.fetch(:paced) if @sides.paced?

        totals = figures.sizes(:total)
        tenth = figures.whole.size / 10
        several = totals.at_least(tenth.ceil).sum > totals.at_least((tenth * 9).ceil).sum
        DRIFTS.fetch(several ? :several_methods : :one_method)
      end

      # Nil if too little of the program is unchanged to tell.
      def measured_speed
        return if !timed? || widespread?

        before, after = @sides.means(unchanged.working.steady)
        after / before if (before * after).positive? && (before + after) * 20 > @sides.means(figures.whole.amounts).sum
      end

      # Where only the calls show that the whole changed, any more than their share may be the machine.
      def within_calls(change)
        shown_by_calls? && !@noise.beyond_margin?(figures.whole) ? @noise.calls.share_of(change, figures.whole) : change
      end

      def causes_found = @search&.found || []
      def remainder = @search&.remainder || figures

      # What stands out most is left out even if it may be noise, or its own change would be put down to the machine.
      def unchanged
        suspect = likeliest if causes_found.empty?
        suspect ? remainder.whole - suspect.part : remainder.whole
      end

      def candidates
        return figures.changed_own(@sides).to_a.product([:own]) if metric.end_with?("calls")

        least = (figures.whole.size * LEAST_SHARE.fetch(timed? ? :timed : :counted)).floor + 1
        KINDS.flat_map { |kind| figures.sizes(kind).rows_at_least(least).to_a.product([kind]) }
      end

      def significant
        @significant ||= begin
          worth_judging = !timed? || causes.any? || total.significant
          changed = worth_judging ? @limits.keys.select { |id, kind| changed?(id, kind) } : []
          (changed | causes.map { [_1.id, _1.kind] }).to_h { [_1, true] }
        end
      end

      def changed?(id, kind)
        rest = remainder.then { _1.whole - _1.of(id, kind) } if timed? && !widespread?
        @noise.estimate(figures.of(id, kind), rest).score > @limits.fetch([id, kind])
      end

      # Each run's own estimate of the tracer's cost is far less steady than what was measured. So a change is split as
      # the time was before, as far as the number of calls allows that.
      def overhead_in(change, part, speed)
        before, after = @sides.means(part.overhead)
        return after / speed if before.zero?

        calls = @sides.means(part.calls)
        expected = before * ((calls.last / [calls.first, 1].max) - 1)
        play = before * OVERHEAD_PLAY
        (change * before / @sides.means(part.steady).first).clamp(expected - play, expected + play)
      end

      def change_of(part, significant, speed)
        before, after = @sides.means(part.reported)
        change = after.round - before.round
        exact = speed == 1 && !@sides.paced?
        Change.new(before.round, after.round, change, exact ? change : adjusted(part, speed).round, significant)
      end
    end
  end
end
