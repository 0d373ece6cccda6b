# frozen_string_literal: true

module Rbsight
  class CLI
    # Runs two commands in turns, until the difference between them is clear or the time is up.
    class Turns
      # `narrow` says that there is no change beyond RESOLUTION, or none that the gate would fail. `more_seconds` is
      # what an open question would take beyond the `seconds` that were spent.
      Outlook = Struct.new(:narrow, :seconds, :more_seconds, :interrupted)
      # Changes within this share are not worth more runs.
      RESOLUTION = 0.02
      # A change is measured well enough when its interval reaches this share of it to either side.
      PRECISION = 0.5
      # How many standard errors a change needs to be found in most tries.
      CLEAR_ERRORS = 3.5
      FEWEST_PAIRS = 5

      # `runner` makes a run of :before or :after. `compare` makes a Comparison of the runs of both and a look.
      def initialize(runner:, compare:, max_seconds:, threshold: nil,
                     clock: -> { Process.clock_gettime(Process::CLOCK_MONOTONIC) })
        @runner = runner
        @compare = compare
        @max_seconds = max_seconds
        @threshold = threshold
        @clock = clock
        @pairs = []
      end

      # Yields the comparison after each pair. Returns [the last one, its Outlook].
      def run
        @started = @clock.call
        @warm_up = pair(%i[before after]).tap { @warm = elapsed }
        until time_up?
          # A machine that speeds up or slows down, and whatever one run leaves to the next, then favour neither side.
          @pairs << pair(@pairs.size.even? ? %i[after before] : %i[before after])
          comparison = look(:early)
          yield comparison
          return result(comparison) if settled?(comparison.main)
        end
        result(look(:last))
      rescue Interrupt
        raise unless @warm_up

        result(look(:early), interrupted: true)
      end

      private

      def elapsed = @clock.call - @started
      def pair(order) = order.to_h { [_1, @runner.call(_1)] }
      def pair_seconds = @pairs.empty? ? @warm : (elapsed - @warm) / @pairs.size
      def time_up? = elapsed + pair_seconds > @max_seconds

      # If there is nothing else, the warm-up is better than no answer.
      def look(kind)
        pairs = @pairs.empty? ? [@warm_up] : @pairs
        @compare.call(pairs.map { _1.fetch(:before) }, pairs.map { _1.fetch(:after) }, kind)
      end

      def narrow?(changes)
        low, high = changes.interval
        reach = [RESOLUTION, @threshold.to_f].max
        low >= -reach && high <= reach
      end

      def settled?(changes)
        low, high = changes.interval
        return false unless changes.judge.repeated?
        return true if high - low <= RESOLUTION / 10 || low == high
        return false if @threshold&.between?(low, high)

        narrow?(changes) || (changes.total.significant && high - low <= 2 * PRECISION * changes.total.share.abs)
      end

      def result(comparison, interrupted: false)
        changes = comparison.main
        narrow = narrow?(changes)
        more = more_seconds(changes) unless narrow || changes.total.significant
        [comparison, Outlook.new(narrow, elapsed.ceil, more, interrupted)]
      end

      # The standard error falls with the root of the number of pairs.
      def more_seconds(changes)
        total = changes.total
        wanted = [total.change.abs, total.before * RESOLUTION].max
        needed = changes.judge.repeated? ? @pairs.size * ((CLEAR_ERRORS * total.error / wanted)**2) : FEWEST_PAIRS
        ([needed - @pairs.size, 1].max * pair_seconds).ceil.ceil(-1)
      end
    end
  end
end
