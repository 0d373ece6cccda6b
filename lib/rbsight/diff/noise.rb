# frozen_string_literal: true

require_relative "part"
require_relative "student"

module Rbsight
  module Diff
    # How far a metric may differ between runs of the same program. docs/diff.md explains the model.
    class Noise
      # `excess` is the change that the machine's speed does not account for, and `score` its size in deviations.
      Estimate = Struct.new(:excess, :score)

      # The chance of a false alarm in the total, and in any of the methods. Repeats fit the model, which
      # takes away its margin of safety.
      TOTAL_RISK = 0.01
      METHODS_RISK = { single: 0.03, repeated: 0.015 }.freeze
      # The logarithm of a method's share of that risk is rounded to this, as each limit takes a search.
      STEP = 0.1
      # The drift that is given is taken to be so many standard deviations.
      DRIFT_DEVIATIONS = 2.33
      # Whatever else is known, a method's figure varies by this share of itself.
      SHARES = { "time" => 0.025, "cycles" => 0.025, "misses" => 0.02, "retained_bytes" => 0.02,
                 "retained_objects" => 0.02 }.freeze
      COUNT_SHARE = 0.003
      # And in lumps of this size, as when the thread loses the processor or a GC empties a cache.
      LUMPS = { "time" => 200_000, "cycles" => 600_000, "misses" => 1, "calls" => 1, "site_calls" => 1,
                "retained_bytes" => 1000, "retained_objects" => 1 }.freeze
      TRACE_LUMPS = 10
      # Over a stretch this short, the variance of the machine's speed is twice that over a long one.
      SHORT_NS = 150_000_000
      # Where the profiler's own work shows another speed, this share of that is added as a standard deviation.
      PACE_SHARE = 0.6
      # A busy machine slows some code more than other: by this share of the change in speed. Past a point, the
      # change is a wait for the processor, which all code has alike.
      UNEVEN_SHARE = 0.15
      MOST_UNEVEN = 0.4
      # The share of the GC's unsteadiness that is a method's own.
      OWN_GC_SHARE = 0.4
      # How many runs' worth of trust the model gets beside the spread that is seen.
      TRUST = 10
      # One wild method must not set the scale for all.
      MOST_SCALE = 25.0

      # `drift` is the most by which the machine's speed differs between two runs: 0.4 for 40%.
      def initialize(sides, figures, metric, tables, drift)
        @sides = sides
        @whole = figures.whole
        @timed = Run::TIMES.include?(metric)
        @share = SHARES.fetch(metric, COUNT_SHARE)
        @traced = @timed && tables.mode == :trace
        @lump = LUMPS.fetch(metric, 0) * (@traced ? TRACE_LUMPS : 1)
        @duration_ns = [tables.duration_ns, 1].max
        @speed_variance = @timed ? ((Math.log(1 + drift) / DRIFT_DEVIATIONS)**2) / 2 : 0.0
        @scale = 1.0
      end

      def timed? = @timed

      # With repeated runs, fits the size of the model to the spread of these [part, rest] pairs.
      def calibrate(pairs)
        return if sides.freedom.zero? || pairs.empty?

        ratios = pairs.map { |part, rest| variances(part, rest) }.map { |model, seen| [seen / model, MOST_SCALE].min }
        @scale = (2 + (sides.freedom * ratios.sum / ratios.size)) / (2 + sides.freedom)
      end

      # For each of these parts, the score above which it has changed. They share the risk by their sizes.
      def limits(parts)
        all = parts.uniq(&:amounts).sum(&:size)
        steps = parts.map { (Math.log(all / _1.size) / STEP).ceil }
        by_step = steps.uniq.to_h { [_1, Student.critical(risk * Math.exp(-STEP * _1), freedom)] }
        steps.map { by_step.fetch(_1) }
      end

      # A part's change, given that the `rest` of the program did not change. Without one the speed is unknown.
      def estimate(part, rest = nil)
        speed, = speed_of(part, rest)
        before, after = expected_and_found(part, speed)
        model, seen = variances(part, rest)
        blend = ((TRUST * @scale * model) + (sides.freedom * seen)) / (TRUST + sides.freedom)
        Estimate.new(after - before, (after - before).abs / Math.sqrt([blend, seen, sampling(part, speed)].max))
      end

      # The change of a whole that would be significant, as the logarithm of a ratio.
      def margin(part)
        size = middle_of(part.amounts)
        return 0.0 if size.zero?

        floor = (sampling(part, 1.0) / (size**2)) + (timed? ? 0 : (@share**2) * sides.weight)
        return Student.critical(TOTAL_RISK, sides.freedom) * Math.sqrt([seen_drift(part), floor].max) if spread_known?

        DRIFT_DEVIATIONS * Math.sqrt(floor + [assumed_drift, seen_drift(part)].max + roughness(part, size))
      end

      def changed?(part)
        before, after = sides.means(part.amounts)
        before != after && Math.log(after / before).abs > margin(part)
      end

      private

      attr_reader :sides

      def repeated? = sides.freedom.positive?
      def freedom = (TRUST + sides.freedom if repeated?)
      def risk = METHODS_RISK.fetch(repeated? ? :repeated : :single)
      def spread_known? = sides.freedom >= 2
      def roughness(part, size) = ((@lump / size) + ((slack(part, size) / size)**2)) * sides.weight
      def speed_variance(duration_ns) = @speed_variance * (1 + SHORT_NS.fdiv(duration_ns))
      def assumed_drift = (speed_variance(@duration_ns) * sides.weight) + ((unrest * PACE_SHARE)**2)

      # The logarithm of the change in the machine's speed, by the profiler's own work or by the rest of the program.
      def unrest(speed = 1.0) = timed? ? [sides.unrest, Math.log(speed).abs].max : 0.0

      # Runs that follow each other are more alike than those that are further apart.
      def seen_drift(part)
        sides.spread(part.amounts.map { Math.log(_1 + 1) }) * (sides.weight + (sides.alternated? ? 0 : 1))
      end

      # The spread of a few runs is often well below the true one.
      def drift = @drift ||= timed? ? [seen_drift(@whole) * 3, assumed_drift].max : 0.0

      # The mean by which a difference becomes the logarithm of the ratio.
      def middle(first, second) = first == second ? first : (second - first) / Math.log(second / first)

      def middle_of(values)
        before, after = sides.means(values)
        middle(before, after)
      end

      def expected_and_found(part, speed)
        steady = sides.means(part.steady)
        waiting = sides.means(part.waiting)
        [(steady.first * speed) + waiting.first, steady.last + waiting.last]
      end

      def sampling(part, speed)
        before, after = sides.means(part.variance)
        (before * speed * speed / sides.before.count) + (after / sides.after.count)
      end

      # The tracer's does not shrink with what is left after subtracting it.
      def slack(part, size) = @traced ? part.slack.sum / part.slack.size : gc_slack(part) * size * OWN_GC_SHARE
      def gc_slack(part) = part.slack.sum / [part.size, 1].max

      # A slower GC slows all code that allocates, so between a part and the rest only the difference counts.
      def gc_variance(part, rest) = @traced ? 0.0 : ((gc_slack(part) - gc_slack(rest))**2) * sides.weight

      # The variance of a part's change that is its own, whatever the machine does.
      def own_variance(part, speed)
        before, after = expected_and_found(part, speed)
        size = middle(before, after)
        waits = (middle_of(part.waiting)**2) * @speed_variance
        sampling(part, speed) + (([unrest(speed), MOST_UNEVEN].min * UNEVEN_SHARE * size)**2) +
          (((@lump * (before + after) / 2) + ((@share * size)**2) + (slack(part, size)**2) + waits) * sides.weight)
      end

      # [the speed, the variance of its logarithm, how far the rest is believed]. A small or noisy rest says little,
      # and the speed then stays near 1.
      def speed_of(part, rest)
        return [1.0, spread_known? && timed? ? seen_drift(@whole) : drift, 0.0] unless rest

        before, after = sides.means(rest.steady)
        return [1.0, drift, 0.0] if [before, after, drift].any?(&:zero?)

        ratio = after / before
        variance = (own_variance(rest.without_waiting, ratio) / (after**2)) + apartness(part, rest, ratio) +
                   gc_variance(part, rest)
        belief = drift / (drift + variance)
        [ratio**belief, belief * variance, belief]
      end

      # The speed also changes within a run. That cancels out only as far as the part and the rest take turns.
      def apartness(part, rest, speed)
        usual = speed_variance([@duration_ns / Figures::SLICES, SHORT_NS / 4].max) * sides.weight
        distance(part, rest) * (usual + ((unrest(speed) * PACE_SHARE)**2))
      end

      # The squared distance between their shares of each stretch. Without a timeline, each is taken to be in one piece.
      def distance(part, rest)
        sums = [part, rest].map { _1.slices.sum }
        unless sums.all?(&:positive?)
          return [part, rest].sum { 1.0 / [Figures::SLICES * _1.steady.sum / @whole.steady.sum, 1].max }
        end

        part.slices.zip(rest.slices).sum { |own, other| ((own / sums.first) - (other / sums.last))**2 }
      end

      # [that of the model, that which the runs show]
      def variances(part, rest)
        speed, variance, belief = speed_of(part, rest)
        before, after = sides.means(part.steady)
        model = own_variance(part, speed) + ((middle(before * speed, after)**2) * variance)
        [[model, Float::MIN].max, repeated? ? sides.spread(at_even_speed(part, rest, belief)) * sides.weight : 0.0]
      end

      def at_even_speed(part, rest, belief)
        return part.amounts if rest.nil? || belief.zero?

        speeds = rest.steady.zip(sides.own_means(rest.steady)).map { |own, mean| ((own + 1) / (mean + 1))**belief }
        speeds.each_index.map { (part.steady[_1] / speeds[_1]) + part.waiting[_1] }
      end
    end
  end
end
