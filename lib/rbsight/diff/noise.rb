# frozen_string_literal: true

require_relative "call_counts"
require_relative "figures"
require_relative "student"

module Rbsight
  module Diff
    # How far a metric may differ between runs of the same program. docs/diff.md explains the model.
    class Noise
      # `excess` is the change that the machine's speed does not account for, and `score` its size in deviations.
      # `hint` also counts a change in calls that the time does not bear out.
      Estimate = Struct.new(:excess, :score, :hint)

      # The chance of a false alarm in the total, and in any of the methods. Repeats fit the model, which
      # takes away its margin of safety.
      TOTAL_RISK = 0.01
      METHODS_RISK = { single: 0.03, repeated: 0.015 }.freeze
      # The logarithm of a method's share of that risk is rounded to this, as each limit takes a search.
      STEP = 0.1
      # The drift that is given is taken to be so many standard deviations.
      DRIFT_DEVIATIONS = 2.33
      # Whatever else is known, a method's figure varies by this share of itself.
      SHARES = { "time" => 0.018, "cycles" => 0.018, "misses" => 0.02, "retained_bytes" => 0.02,
                 "retained_objects" => 0.02 }.freeze
      COUNT_SHARE = 0.003
      # And in lumps of this size, as when the thread loses the processor or a GC empties a cache.
      LUMPS = { "time" => 100_000, "cycles" => 300_000, "misses" => 1, "calls" => 1, "site_calls" => 1,
                "retained_bytes" => 1000, "retained_objects" => 1 }.freeze
      # A trace has no frame for the GC, whose pauses fall on any method.
      TRACE_LUMP = 1_500_000
      # However small a method, one hiccup of the machine may fall on it: so many nanoseconds, and this share of all.
      HICCUP = 1_500_000
      HICCUP_SHARE = 0.003
      # How long a busy machine keeps a thread from the processor at a time.
      BUSY_LUMP = 8_000_000
      # The standard deviation of the speed within a run, on a machine that shows no sign of unrest.
      LEAST_UNREST = 0.03
      # Shares of the unrest: by which some code suffers more than other, and one stretch of a run more than another.
      UNEVEN_SHARE = 0.15
      APART_SHARE = 0.9
      MOST_UNREST = 1.0
      # The share of the wait for a processor that counts as a standard deviation of the speed.
      BUSY_SHARE = 0.5
      # Code differs in how much it suffers from a slow processor: the share of the pace's spread that stays unknown.
      PACE_SHARE = 0.5
      # The share by which the GC's time varies: that within a method, and that of the GC's own frames, whose marking
      # and sweeping also trade time with each other.
      GC_SHARES = [0.05, 0.25].freeze
      # How many runs' worth of trust the model gets beside the spread that is seen.
      TRUST = 10
      # One wild method must not set the scale for all.
      MOST_SCALE = 25.0

      # `drift` is the most by which the machine's speed differs between two runs: 0.4 for 40%.
      def initialize(sides, figures, metric, drift)
        @sides = sides
        @whole = figures.whole
        @timed = Run::TIMES.include?(metric)
        @share = SHARES.fetch(metric, COUNT_SHARE)
        @lump = LUMPS.fetch(metric, 0) + (@timed ? timed_lump : 0.0)
        @speed_variance = @timed ? ((Math.log(1 + drift) / DRIFT_DEVIATIONS)**2) / 2 : 0.0
        @scale = 1.0
        @calls = CallCounts.new(sides, @whole)
      end

      attr_reader :calls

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
        score = (after - before).abs / Math.sqrt([blend, seen, sampling(part, speed)].max)
        by_time = Estimate.new(after - before, score, score)
        rest ? calls.weigh(by_time, part, rest) : by_time
      end

      # The change of a whole that would be significant, as the logarithm of a ratio.
      def margin(part)
        size = middle_of(part.amounts)
        return 0.0 if size.zero?

        floor = (sampling(part, 1.0) / (size**2)) + (timed? ? 0 : (@share**2) * sides.weight)
        return Student.critical(TOTAL_RISK, sides.freedom) * Math.sqrt([seen_drift(part), floor].max) if spread_known?

        assumed = assumed_drift * ((1 - sleep_share(part, part.size))**2)
        DRIFT_DEVIATIONS * Math.sqrt(floor + [assumed, seen_drift(part)].max + roughness(part, size))
      end

      def changed?(part) = beyond_margin?(part) || calls.changed?(part)

      def beyond_margin?(part)
        before, after = sides.means(part.amounts)
        before != after && Math.log(after / before).abs > margin(part)
      end

      private

      attr_reader :sides

      def repeated? = sides.freedom.positive?
      def freedom = (TRUST + sides.freedom if repeated?)
      def risk = METHODS_RISK.fetch(repeated? ? :repeated : :single)
      def spread_known? = sides.freedom >= 2
      def timed_lump = (BUSY_LUMP * (1 - Math.exp(-sides.crowding))) + (@whole.calls.sum.positive? ? TRACE_LUMP : 0)
      def hiccup = timed? ? (HICCUP + (middle_of(@whole.steady) * HICCUP_SHARE))**2 : 0.0
      def roughness(part, size) = ((@lump / size) + (gc_slack(part)**2)) * sides.weight
      def pace_doubt = ((sides.pace_spread.to_f * PACE_SHARE)**2) * sides.weight

      def assumed_drift
        timed? ? (@speed_variance * sides.weight) + ((sides.crowding * BUSY_SHARE)**2) + pace_doubt : 0.0
      end

      # The variance of the machine's speed within a run. One that changed between the runs, or was busy, is unsteady.
      def unrest(speed)
        return 0.0 unless timed?

        (LEAST_UNREST**2) + ([Math.hypot(Math.log(speed), sides.crowding * BUSY_SHARE), MOST_UNREST].min**2)
      end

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

      # A part and the rest have the same edges.
      def sampling(part, speed, edges = part.edges)
        pure = edges ? part.sampling.zip(edges).map(&:min) : part.sampling
        before, after = sides.means(pure.zip(part.lumps).map(&:sum))
        (before * speed * speed / sides.before.count) + (after / sides.after.count)
      end

      def sleep_share(part, of) = part.asleep.sum / [of, 1].max

      def gc_slack(part)
        share = part.in_gc.sum.fdiv([part.size, 1].max).to_f
        share * ((GC_SHARES.first * (1 - share)) + (GC_SHARES.last * share))
      end

      # The variance of a part's change that is its own, whatever the machine does.
      def own_variance(part, speed, edges = part.edges)
        before, after = expected_and_found(part, speed)
        shares = (@share**2) + (gc_slack(part)**2)
        waits = ((middle_of(part.waiting) * (1 - sleep_share(part, part.waiting.sum)))**2) * @speed_variance
        sampling(part, speed, edges) +
          (((@lump * (before + after) / 2) + (shares * (middle(before, after)**2)) + waits) * sides.weight)
      end

      # [the speed, the variance of its logarithm, how far the rest is believed]. A small or noisy rest says little,
      # and the speed then stays near 1.
      def speed_of(part, rest)
        return [1.0, spread_known? && timed? ? seen_drift(@whole) : drift, 0.0] unless rest

        rest = rest.working
        before, after = sides.means(rest.steady)
        return [1.0, drift, 0.0] if [before, after, drift].any?(&:zero?)

        ratio = after / before
        variance = (own_variance(rest, ratio, part.edges) / (after**2)) + pace_doubt +
                   (unrest(ratio) * unlikeness(part, rest) * sides.weight / 2)
        belief = drift / (drift + variance)
        [ratio**belief, belief * variance, belief]
      end

      # Changes of speed within a run cancel out only as far as the part and the rest take turns.
      def unlikeness(part, rest) = (UNEVEN_SHARE**2) + ((APART_SHARE**2) * distance(part, rest))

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
        model = own_variance(part, speed) + (hiccup * sides.weight) + ((middle(before * speed, after)**2) * variance)
        [[model, Float::MIN].max, repeated? ? sides.spread(at_even_speed(part, rest, belief)) * sides.weight : 0.0]
      end

      def at_even_speed(part, rest, belief)
        return part.amounts if rest.nil? || belief.zero?

        times = rest.working.steady
        speeds = times.zip(sides.own_means(times)).map { |own, mean| ((own + 1) / (mean + 1))**belief }
        speeds.each_index.map { (part.steady[_1] / speeds[_1]) + part.waiting[_1] }
      end
    end
  end
end
