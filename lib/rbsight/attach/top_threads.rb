# frozen_string_literal: true

require_relative "../analysis/costs"
require_relative "../report/text/table"

module Rbsight
  module Attach
    # The rows of `rbsight top --threads`: what each thread did in the latest interval.
    class TopThreads
      Row = Struct.new(:name, :loads, :own)
      # CPU time has only the first.
      STATES = { "running" => %w[running gc_mark gc_sweep], "gvl" => %w[gvl_wait], "cpu wait" => %w[cpu_wait],
                 "blocked" => %w[blocked] }.freeze

      def initialize(measure)
        @columns = measure == :cpu ? STATES.first(1).to_h : STATES
        @rows = {}
      end

      def clear = @rows.clear
      def empty? = @rows.empty?

      def add(tables, span_ns)
        rows = tables.threads.map { row_of(tables.processes[_1.process].pid, _1) }
        times = tables.amount_by { [_1.thread, _1.state] }
        times.each { |(thread, state), time| rows[thread].loads[state] += time.fdiv(span_ns) }
        add_functions(tables, rows)
      end

      def write(terminal, limit)
        table = Report::Text::Table.new(terminal, @columns.keys, "thread, and where it mostly is")
        ranked.first(limit || @rows.size).each do |row|
          table.add(loads(row).map { format("%.1f%%", _1 * 100) }, row.name, place: row.own.max_by(&:last)&.first)
        end
        table.write
      end

      private

      def ranked = @rows.values.reject { _1.own.empty? }.sort_by { |row| [*loads(row).map(&:-@), row.name] }
      def loads(row) = @columns.values.map { |states| states.sum { row.loads[_1] } }

      def row_of(pid, thread)
        @rows[[pid, thread.number, thread.name]] ||= Row.new("#{pid} #{thread.name}", Hash.new(0.0), Hash.new(0))
      end

      def add_functions(tables, rows)
        rows_of = tables.measurements
        threads = Column.from(tables.contexts.map(&:thread)).take(rows_of.fetch("context"))
        functions = tables.functions_of_stacks.take(rows_of.fetch("stack"))
        groups, firsts = threads.number_pairs(functions)
        times = rows_of.fetch("time").sum_by(groups, firsts.size).to_a
        threads.take(firsts).to_a.zip(functions.take(firsts).to_a, times) do |thread, function, time|
          rows[thread].own[tables.functions[function].name] += time
        end
      end
    end
  end
end
