# frozen_string_literal: true

require_relative "../analysis/activity"
require_relative "../export/call_paths"
require_relative "../export/sequence"
require_relative "pace"

module Rbsight
  module Diff
    # One recording, with what a comparison needs to know of each measurement: how much of it was waiting, and how
    # much sampling makes it vary.
    class Run
      # A trace does not know its threads' states, so it goes by the methods of Ruby's that block.
      BLOCKING = /\A(?:\(waiting\)|Kernel[#.](?:sleep|system|`|select|gets)|Process\.wait\w*|Process::Status\.wait|
                     Thread\#(?:join|value)|Thread::\w+\#(?:pop|wait|lock|sleep)|Monitor\#(?:enter|wait_for_cond)|
                     IO[#.](?:select|wait\w*|read|readpartial|sysread|gets|fsync)|\w*Socket[#.].*|TCPServer\#.*)\z/x
      SLEEP = /\AKernel[#.]sleep\z/
      TIMES = %w[time cycles].freeze
      # How many more samples come with one of the GC, and how long a thread keeps the GVL from others.
      GC_SAMPLES = 3
      TURN_NS = 100_000_000

      attr_reader :tables

      def initialize(recorded)
        @tables = Export::CallPaths.new(named_sites(recorded)).with_waits.with_sites.tables
      end

      # From now on, running times are given as they would have been at the `reference` pace.
      def even_out(reference)
        factors = Pace.new(tables).factors(reference, by_state { !Activity::WAITING.include?(_1) })
        @factors = clamp(factors, Pace::UNIT / 4, Pace::MOST_FACTOR).take(amounts("stack"))
      end

      # What the verdict is about, and the other figures.
      def metric = tables.mode == :sites ? "misses" : tables.amount
      def other_metrics = (["calls", "site_calls", *tables.amounts] & tables.metrics) - [metric]

      def amounts(name) = tables.measurements.fetch(name)

      # The members of Part that this metric has, as columns beside the measurements. Variances are in `unit` squared,
      # which keeps them within 64 bits.
      def members(name, unit)
        all = amounts(name)
        variance = ->(weights) { (all / unit) * (weights / unit) }
        unless TIMES.include?(name)
          return { steady: all, measured: all, waiting: all * 0, sampling: variance.call(draw_weights(name)) }
        end

        overhead = optional("overhead")
        waiting = all * waiting_flags
        measured = all + overhead - waiting
        { steady: evened(measured), measured:, waiting:, overhead:, in_gc: evened(all * in_gc),
          asleep: waiting * fixed_sleep, calls: optional("calls"), sampling: variance.call(all / optional("samples")),
          lumps: variance.call(lump_sizes(all)) }
      end

      def timeline? = tables.timeline.fetch("stack").size.positive?
      def thinned? = tables.detail("timeline_grain_ns").any?(&:positive?)

      # For each span of the timeline, how long it ran in one of `count` equal stretches of the recording.
      def running_in(slice, count)
        spans = tables.timeline
        starts = spans.fetch("start_ns") + Export::Sequence.process_starts(tables).take(spans.fetch("context"))
        from = tables.duration_ns * slice / count
        to = tables.duration_ns * (slice + 1) / count
        overlap = clamp(starts + spans.fetch("duration_ns"), from, to) - clamp(starts, from, to)
        by_state { Activity::WAITING.include?(_1) }.take(spans.fetch("context")).choose(0, overlap)
      end

      private

      def evened(times) = @factors&.then { times * _1 / Pace::UNIT } || times
      def optional(name) = tables.metric?(name) ? amounts(name) : amounts("stack") * 0
      def by_state = Column.from(tables.contexts.map { yield(_1.state) ? 1 : 0 })
      def where_state(&) = by_state(&).take(amounts("context"))
      def in_gc = where_state { _1.to_s.start_with?("gc") }

      # Beside other threads, a sleep may be polling for their work.
      def fixed_sleep = tables.threads.one? ? where_method { SLEEP.match?(_1) } : 0

      def where_method
        flags = Column.from(tables.functions.map { yield(_1.name) ? 1 : 0 })
        flags.take(tables.functions_of_stacks).take(amounts("stack"))
      end

      def clamp(column, low, high) = column.at_least(high).choose(high, column.at_least(low).choose(column, low))

      # Each site is given a function of its own, so that it can be matched and shown.
      def named_sites(tables)
        return tables unless tables.mode == :sites

        functions = tables.functions.dup
        sites = tables.sites.map do |site|
          within = functions[site.function]
          functions << Function.new("#{within.name} → #{site.name}", within.kind, within.file, site.line)
          site.dup.tap { _1.function = functions.size - 1 }
        end
        tables.with(functions: functions, sites: sites)
      end

      def waiting_flags
        return 0 unless %i[wall cycles].include?(tables.measure)

        tables.mode == :sample ? where_state { Activity::WAITING.include?(_1) } : where_method { BLOCKING.match?(_1) }
      end

      # A GC spans several samples, and a wait for the GVL lasts a whole turn of another thread.
      def lump_sizes(time)
        turns = clamp(time, 0, TURN_NS)
        return where_method { _1 == Export::CallPaths::WAITING }.choose(turns, 0) unless tables.metric?("samples")

        where_state { _1 == "gvl_wait" }.choose(turns, time / amounts("samples") * in_gc * GC_SAMPLES)
      end

      # How much an object that was drawn stands for, less its own part, which is certain. It is 0 for exact counts.
      def draw_weights(name)
        return amounts(name) * 0 unless tables.mode == :memory

        objects = amounts(name.start_with?("retained") ? "retained_objects" : "allocations")
        every = tables.detail("every").max || 1
        amounts(name) / objects.choose(objects, every) * (every - 1)
      end
    end
  end
end
