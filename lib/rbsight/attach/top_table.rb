# frozen_string_literal: true

require_relative "../analysis/costs"
require_relative "../profile/names"
require_relative "../profile/vm_frames"
require_relative "../report/formats"
require_relative "../report/heading"
require_relative "../report/notes"
require_relative "../report/text/table"
require_relative "top_threads"

module Rbsight
  module Attach
    # The figures of `rbsight top`: each method's load in the latest interval, and its time since the start.
    class TopTable
      Row = Struct.new(:function, :own_now, :total_now, :own, :total)
      SORT_KEYS = { self: %i[own_now own], total: %i[total_now total] }.freeze
      HEADINGS = %w[self% total% self total].freeze
      # Code that is compiled at run time can bring new methods for ever.
      MAX_ROWS = 20_000

      attr_accessor :sort, :by_thread

      def initialize(pid, measure, sort, idle: false)
        @idle = idle
        @pid = pid
        @measure = measure
        @sort = sort
        @rows = {}
        @threads = TopThreads.new(measure)
        @losses = {}
        @elapsed_ns = 0
      end

      # Takes the parts that have come in an interval. A process that answers late has recorded for longer than that.
      def update(parts, interval_ns, late:)
        @rows.each_value { _1.own_now = _1.total_now = 0.0 }
        @threads.clear
        @load = @gc_load = 0.0
        @interval_ns = interval_ns
        @late = late
        @elapsed_ns += interval_ns
        @server ||= parts.any? { Analysis::Activity.server?(_1) }
        by_pid = parts.group_by { _1.processes.first.pid }
        @processes = by_pid.size
        by_pid.each_value { |own| own.each { add_part(_1, [interval_ns, own.sum(&:duration_ns)].max) } }
        @rows = ranked.first(MAX_ROWS).to_h { [_1.function, _1] } if @rows.size > MAX_ROWS
      end

      def write(terminal, limit)
        terminal.line(terminal.paint(Report::Terminal.fit(Report::Terminal.safe(title), terminal.width, keep: :start),
                                     :bold))
        terminal.paragraph(summary)
        warnings = @losses.map { |reason, count| Report::Notes.loss(reason, count) }
        warnings.empty? ? terminal.line : terminal.paragraph("Warning: #{warnings.join(" ")}", :yellow)
        return @threads.write(terminal, limit) if by_thread && !@threads.empty?

        @rows.empty? ? terminal.paragraph(empty_message, :dim) : write_rows(terminal, limit)
      end

      private

      def write_rows(terminal, limit)
        table = Report::Text::Table.new(terminal, HEADINGS, "method")
        shown = limit && limit < @rows.size ? ranked.first(limit) : ranked
        shown.each { table.add(cells(_1), _1.function.name, place: place(_1.function)) }
        table.write
      end

      def add_part(part, span_ns)
        @command ||= part.processes.first.command
        tables = Model::VmFrames.new(Model::Names.of_templates(part)).fold
        @threads.add(tables, span_ns)
        tables = Analysis::Activity.new(tables, server: @server).without_idle unless @idle
        costs = Analysis::Costs.of_functions(tables)
        costs.present.each { add(tables.functions[_1], costs.self_amount[_1], costs.total_amount[_1], span_ns) }
        @load += tables.total(tables.amount).fdiv(span_ns)
        @gc_load += tables.amount_by { _1.state&.start_with?("gc") }[true].fdiv(span_ns)
        @losses.merge!(tables.losses) { |_, earlier, count| earlier + count }
      end

      def add(function, own, total, span_ns)
        row = @rows[function] ||= Row.new(function, 0.0, 0.0, 0, 0)
        row.own += own
        row.total += total
        row.own_now += own.fdiv(span_ns)
        row.total_now += total.fdiv(span_ns)
      end

      def ranked = @rows.values.sort_by { |row| [*SORT_KEYS.fetch(sort).map { -row[_1] }, row.function.name] }
      def percent(load) = format("%.1f%%", load * 100)

      def cells(row)
        [percent(row.own_now), percent(row.total_now), Report::Units.duration(row.own),
         Report::Units.duration(row.total)]
      end

      def place(function) = Model::SourcePath.place(function.file, function.line)

      def title = ["rbsight top, #{Report::Heading::MEASURES.fetch(@measure)}: #{@pid}", *@command].join(" ")

      def summary
        return "Recording…" if @elapsed_ns.zero?
        return "No process answered in the last #{Report::Units.duration(@interval_ns)}." if @processes.zero?

        "#{Report::Units.plural(@processes, "process", "processes")}: #{percent(@load)} of a " \
          "#{@measure == :cpu ? "core" : "thread"} in the last #{Report::Units.duration(@interval_ns)}, " \
          "#{percent(@gc_load)} in GC. Times cover #{Report::Units.duration(@elapsed_ns)}." \
          "#{" #{Report::Units.count(@late)} more did not answer in time." if @late.positive?}"
      end

      def empty_message
        return "" if @elapsed_ns.zero?

        @measure == :cpu ? "Nothing has run. --measure wall shows where threads wait." : "All is idle. --idle shows it."
      end
    end
  end
end
