# frozen_string_literal: true

module Rbsight
  module Report
    # What the heading of a memory profile says: all four totals, and how far they can be trusted.
    class MemoryNotes
      CLASSES = 4

      def initialize(view)
        @view = view
        @tables = view.tables
      end

      def totals(extent)
        "#{"About " if every > 1}#{bytes_in_objects("bytes", "allocations")} allocated#{extent}, and " \
          "#{"at least " if tables.losses.key?("unknown_retention")}" \
          "#{bytes_in_objects("retained_bytes", "retained_objects")} retained at the end; " \
          "recorded for #{Units.duration(tables.duration_ns)}."
      end

      def facts
        holders = view.holder_notes
        [classes, *holders.sizes, (holders.top_holder unless view.filter.narrows?)].compact
      end

      def caveats = [estimates, interruptions].compact

      private

      attr_reader :view, :tables

      def interruptions
        "What was alive as the program began a recording counts as retained." if tables.losses.key?("own_recordings")
      end

      def every = tables.detail("every").max || 1

      def bytes_in_objects(bytes, objects)
        "#{Units.bytes(tables.total(bytes))} in #{Units.plural(tables.total(objects), "object")}"
      end

      def classes
        return if view.by || view.whole.zero?

        hottest = tables.amount_by(&:class_name).select { |name, sum| name && sum * 100 >= view.whole }
                        .min_by(CLASSES) { |name, sum| [-sum, name] }
        shares = hottest.map { |name, sum| "#{name} #{Units.percent(sum, view.whole)}" }
        "By class: #{shares.join(", ")}." if shares.any?
      end

      # A count of 100 picks has a standard deviation of 10.
      def estimates
        return if every == 1

        "These are estimates, from 1 in #{Units.count(every)} objects: a count of #{Units.count(every * 100)} is " \
          "good to about 20%, and a few large objects may be missed or overrated."
      end
    end
  end
end
