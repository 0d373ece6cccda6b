# frozen_string_literal: true

require_relative "entries"

module Rbsight
  module Analysis
    # A profile's queries and views, added up by calling line.
    class Events
      # `repeats` is how often it occurs in an average request, job or test, of the route or class where that is
      # highest.
      Row = Struct.new(:kind, :name, :file, :line, :times, :duration_ns, :repeats)
      # A read that comes this often from one line in one request is likely to be in a loop over records.
      N_PLUS_ONE = 3
      READ = /\A\(*(?:SELECT|WITH)\b/i

      def self.read?(event) = event.kind == "sql" && READ.match?(event.name)
      def self.n_plus_one?(row) = row.repeats.to_f >= N_PLUS_ONE && read?(row)

      def initialize(tables)
        @tables = tables
        @entries = Entries.new(tables)
      end

      # The hottest first.
      def to_a
        rows = @tables.events.group_by { [_1.kind, _1.name, _1.file, _1.line] }.map do |place, events|
          Row.new(*place, events.sum(&:times), events.sum(&:duration_ns), repeats(events))
        end
        rows.sort_by { [-_1.duration_ns, -_1.times, _1.name, _1.file.to_s, _1.line.to_i] }
      end

      private

      def unit_of(event) = @entries.unit_of(@tables.contexts[event.context])

      # Taken for each route apart, or a busy route that runs a line once would hide another that loops over it.
      def repeats(events)
        events.group_by { unit_of(_1) }.filter_map do |unit, some|
          entries = unit ? @entries.of(unit[0], unit[1]) : 0
          some.sum(&:times).fdiv(entries) if entries.positive?
        end.max
      end
    end
  end
end
