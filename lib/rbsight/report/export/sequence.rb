# frozen_string_literal: true

module Rbsight
  module Report
    module Export
      # A profile as samples in a row, track after track, for the tools that have a time axis. The columns are "stack",
      # "context", "track", "weight", "start" and "length". The weights add up to what was measured for each stack.
      class Sequence
        class << self
          # In the order in which things happened.
          def of_timeline(paths, tracks)
            tables = paths.tables
            spans = tables.timeline
            starts = spans.fetch("start_ns") + process_starts(tables).take(spans.fetch("context"))
            rows = spans.slice("stack", "context").merge("start" => starts, "length" => spans.fetch("duration_ns"))
            new(weighed(rows, paths.sums([tables.amount]), tables), tracks)
          end

          # In the order of the call tree, each starting where the one before it ends.
          def of_tree(paths, tracks)
            tables = paths.tables
            sums = paths.sums([tables.amount])
            stacks = sums.fetch("stack")
            weights = sums.fetch(tables.amount)
            new({ "stack" => stacks, "context" => sums.fetch("group"), "weight" => weights, "length" => weights,
                  "start" => tables.parents.preorder.take(stacks) }, tracks).end_to_end
          end

          # For each context, how long after the first process its own started.
          def process_starts(tables)
            first = tables.processes.map(&:started_at_ns).min || 0
            starts = tables.threads.map { tables.processes[_1.process].started_at_ns - first }
            Column.from(tables.contexts.map { starts[_1.thread] })
          end

          private

          # A stack's amount is shared among its spans by their lengths. One that has no span, such as that of the
          # dropped samples, goes at the end.
          def weighed(spans, sums, tables)
            amounts = sums.fetch(tables.amount)
            zeros = amounts * 0
            ends = { "stack" => sums.fetch("stack"), "context" => sums.fetch("group"), "length" => zeros,
                     "start" => zeros + tables.duration_ns }
            rows = spans.to_h { |name, column| [name, Column.join([column, ends.fetch(name)])] }
            keys, firsts = rows.fetch("stack").number_pairs(rows.fetch("context"))
            wholes = Column.join([spans.fetch("length") * 0, amounts]).sum_by(keys, firsts.size)
            weights = shares(wholes, rows.fetch("length"), keys)
            weights += (wholes - weights.sum_by(keys, firsts.size)).sum_by(firsts, keys.size)
            filled = weights.rows_at_least(1)
            rows.merge("weight" => weights).transform_values { _1.take(filled) }
          end

          def shares(wholes, lengths, keys)
            all = lengths.sum_by(keys, wholes.size).take(keys)
            all.choose(wholes.take(keys).share(lengths, all), 0)
          end
        end

        def initialize(rows, tracks)
          @tracks = tracks
          by_start = rows.fetch("start").order
          track_ids = tracks.of_contexts.take(rows.fetch("context"))
          order = by_start.take(track_ids.take(by_start).order)
          @rows = rows.merge("track" => track_ids).transform_values { _1.take(order) }
        end

        def [](name) = @rows.fetch(name)
        def totals = @totals ||= self["weight"].sum_by(self["track"], @tracks.size)

        # The rows of each track.
        def ranges
          counts = ((self["track"] * 0) + 1).sum_by(self["track"], @tracks.size)
          counts.to_a.zip(counts.running_sums.to_a).map { |count, last| (last - count)...last }
        end

        def end_to_end
          earlier_tracks = (totals.running_sums - totals).take(self["track"])
          Sequence.new(@rows.merge("start" => self["weight"].running_sums - self["weight"] - earlier_tracks), @tracks)
        end

        # With each sample cut into as many equal pieces as `step` goes into its length.
        def cut(step)
          counts = (self["length"] / step).then { _1.at_least(1).choose(_1, 1) }
          firsts = counts.running_sums - counts
          sources = ((counts * 0) + 1).sum_by(firsts, counts.sum).running_sums - 1
          rows = @rows.transform_values { _1.take(sources) }
          Sequence.new(pieces(rows, Column.ids(sources.size) - firsts.take(sources), counts.take(sources)), @tracks)
        end

        private

        def pieces(rows, places, counts)
          parts = %w[weight length].to_h do |name|
            [name, rows.fetch(name).then { _1.share(places + 1, counts) - _1.share(places, counts) }]
          end
          rows.merge(parts, "start" => rows.fetch("start") + rows.fetch("length").share(places, counts))
        end
      end
    end
  end
end
