# frozen_string_literal: true

require_relative "../analysis/groups"

module Rbsight
  module Diff
    # The changes for each value of a label, or for each thread, gem and so on. Where a label's entries are counted,
    # they are those of one entry.
    class Breakdown
      # `changes` has a Change for each metric, and for "queries" if there are any. `counts` are the mean entries
      # before and after, if they are counted.
      Row = Struct.new(:value, :changes, :counts)

      attr_reader :key

      def initialize(comparison, key)
        @comparison = comparison
        @runs = comparison.inputs.runs
        @key = key
        @counts = @runs.map { entries_in(_1) }
      end

      def counted? = @counts.any?(&:any?)

      # Those that changed the whole most come first, and those that only one side has last.
      def rows
        @rows ||= begin
          columns = figures.transform_values { |judge, by_run| compare(judge, by_run) }
          rows = values.map { |value| Row.new(value, columns.transform_values { _1.fetch(value) }, entries(value)) }
          rows.sort_by { [one_sided?(_1.value) ? 1 : 0, -weight(_1), _1.value] }
        end
      end

      private

      def main = @comparison.main
      def weight(row) = row.changes.fetch(main.metric).change.abs * (row.counts&.max || 1)
      def sides(value) = main.judge.sides(@counts.map { _1[value] })
      def one_sided?(value) = counted? && sides(value).one? { _1.sum.zero? }
      def entries(value) = (sides(value).map { Statistics.mean(_1).round(3) } if counted?)
      def values = @values ||= (@counts + figures.fetch(main.metric).last).flat_map(&:keys).uniq

      def entries_in(run)
        run.entries.each_with_object(Hash.new(0)) do |(entered, labels, times), sums|
          sums[labels[key]] += times if entered == key && labels.key?(key)
        end
      end

      # For each metric: [its Judge, each run's amounts by value]
      def figures
        @figures ||= begin
          all = [main, *@comparison.others].to_h do |changes|
            [changes.metric, [changes.judge, @runs.each_index.map { sums(changes, _1) }]]
          end
          queries = counted? ? @runs.map { queries_in(_1.tables) } : []
          queries.any?(&:any?) ? all.merge("queries" => [main.judge.exact, queries]) : all
        end
      end

      def sums(changes, index)
        tables = @runs.fetch(index).tables
        return tables.amount_by(changes.metric) { _1.labels[key] }.except(nil) if counted?

        names, ids = Groups.new(tables, key).values_and_ids
        amounts = changes.weighted(index).sum_by(ids, names.size)
        amounts.rows_at_least(1).to_a.each_with_object(Hash.new(0)) do |id, sums|
          sums[title(names[id])] += changes.unscaled(amounts[id])
        end
      end

      # A process has another pid in each run.
      def title(name) = key == "process" ? name.to_s.sub(/\A\d+ /, "") : name || "(none)"

      def queries_in(tables)
        tables.events.each_with_object(Hash.new(0)) do |event, sums|
          sums[tables.contexts[event.context].labels[key]] += event.times if event.kind == "sql"
        end
      end

      def compare(judge, by_run)
        estimates = values.to_h { [_1, judge.estimate(per_entry(_1, by_run))] }
        significant = judge.significant_among(estimates.select { |value, _| testable?(value) })
        estimates.each { |value, change| change.significant = significant.include?(value) }
      end

      def testable?(value) = @counts.map { _1[value].zero? }.uniq.size == 1

      # A value that is never counted is a part of every entry. A run that did not enter a value is given the mean of
      # those on its side that did.
      def per_entry(value, by_run)
        amounts = by_run.map { _1.fetch(value, 0) }
        return amounts unless counted?

        counts = @counts.any? { _1.key?(value) } ? @counts.map { _1[value] } : @counts.map { _1.values.sum }
        main.judge.sides(amounts.zip(counts)).flat_map do |side|
          usual = side.sum(&:first).fdiv([side.sum(&:last), 1].max)
          side.map { |amount, count| count.zero? ? usual : amount.fdiv(count) }
        end
      end
    end
  end
end
