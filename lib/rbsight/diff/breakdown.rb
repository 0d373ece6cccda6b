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
          columns = [main, *@comparison.others].to_h { [_1.metric, changes_in(_1)] }.merge(queries)
          rows = values.map { |value| Row.new(value, columns.transform_values { _1.fetch(value) }, counts(value)) }
          rows.sort_by { [one_sided?(_1.value) ? 1 : 0, -weight(_1), _1.value] }
        end
      end

      private

      def main = @comparison.main
      def weight(row) = row.changes.fetch(main.metric).change.abs * (row.counts&.max || 1)
      def sides(value) = main.judge.sides(@counts.map { _1[value] })
      def one_sided?(value) = sides(value).one? { _1.sum.zero? }
      def in_all_runs?(value) = @counts.map { _1[value].zero? }.uniq.size == 1
      def counts(value) = (sides(value).map { Statistics.mean(_1).round(Judge::DIGITS) } if counted?)
      def values = @values ||= (@counts + amounts(main)).flat_map(&:keys).uniq

      def entries_in(run)
        run.entries.each_with_object(Hash.new(0)) do |(entered, labels, times), sums|
          sums[labels[key]] += times if entered == key && labels.key?(key)
        end
      end

      # Each run's amounts, by value.
      def amounts(changes)
        @runs.each_with_index.map do |run, index|
          next sums(run, run.amounts(changes.metric)) if counted?

          sums(run, changes.weighted(index)).transform_values { changes.unscaled(_1) }
        end
      end

      def sums(run, column)
        names, ids = groups(run)
        sums = column.sum_by(ids, names.size)
        sums.rows_at_least(1).to_a.each_with_object(Hash.new(0)) { |id, all| all[names[id]] += sums[id] }.except(nil)
      end

      # [the values, an index into them for each measurement]. A process has another pid in each run.
      def groups(run)
        return [run.tables.contexts.map { _1.labels[key] }, run.amounts("context")] if counted?

        names, ids = Analysis::Groups.new(run.tables, key).values_and_ids
        [names.map { key == "process" ? _1.to_s.sub(/\A\d+ /, "") : _1 || "(none)" }, ids]
      end

      def changes_in(changes)
        draws = @runs.map do |run|
          counted, every = run.draws(changes.metric)
          sums(run, run.amounts(counted)).transform_values { _1 / every } if counted && every
        end
        compare(changes.judge, amounts(changes), draws, changes.tests_parts?)
      end

      def queries
        by_run = @runs.map(&:tables).map do |tables|
          tables.events.select { _1.kind == "sql" }.group_by { tables.contexts[_1.context].labels[key] }
                .transform_values { |events| events.sum(&:times) }
        end
        counted? && by_run.any?(&:any?) ? { "queries" => compare(main.judge.exact, by_run, [], true) } : {}
      end

      def compare(judge, by_run, draws, tested)
        changes = values.to_h do |value|
          each = per_entry(value, by_run.map { _1.fetch(value, 0) })
          [value, judge.estimate(each, Statistics.poisson_variances(each, draws.map { _1&.fetch(value, 0) }))]
        end
        significant = judge.significant_among(changes.select { |value, _| tested && in_all_runs?(value) })
        changes.each { |value, change| change.significant = significant.include?(value) }
      end

      # A value that is never counted is a part of every entry. A run that did not enter a value is given the mean of
      # those on its side that did.
      def per_entry(value, amounts)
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
