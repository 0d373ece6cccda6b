# frozen_string_literal: true

require_relative "../analysis/costs"
require_relative "../profile/plumbing"
require_relative "../report"
require_relative "../report/heading"
require_relative "../report/table"

module Rbsight
  # The figures of `rbsight top`: each method's load in the latest interval, and its time since the start.
  class TopTable
    Row = Struct.new(:function, :own_now, :total_now, :own, :total)
    SORT_KEYS = { self: %i[own_now own], total: %i[total_now total] }.freeze
    HEADINGS = %w[self% total% self total].freeze
    # Code that is compiled at run time can bring new methods for ever.
    MAX_ROWS = 20_000

    attr_accessor :sort

    def initialize(pid, measure, sort)
      @pid = pid
      @measure = measure
      @sort = sort
      @rows = {}
      @losses = {}
      @elapsed_ns = 0
    end

    # Takes what was recorded in an interval, or nil if no process answered.
    def update(tables)
      @latest = tables
      @rows.each_value { _1.own_now = _1.total_now = 0 }
      return unless tables

      @elapsed_ns += tables.duration_ns
      @losses.merge!(tables.losses) { |_, earlier, count| earlier + count }
      folded = Plumbing.new(tables).fold
      costs = Costs.of_functions(folded)
      costs.present.each { add(folded.functions[_1], costs.self_amount[_1], costs.total_amount[_1]) }
      @rows = ranked.first(MAX_ROWS).to_h { [_1.function, _1] } if @rows.size > MAX_ROWS
    end

    def write(terminal, limit)
      terminal.line(terminal.paint(Terminal.fit(Terminal.safe(title), terminal.width, keep: :start), :bold))
      terminal.paragraph(summary)
      @losses.each { |reason, count| terminal.paragraph("Warning: #{loss(reason, count)}", :yellow) }
      terminal.line
      return terminal.paragraph(empty_message, :dim) if @rows.empty?

      table = Report::Table.new(terminal, HEADINGS, "method")
      ranked.first(limit || @rows.size).each { table.add(cells(_1), _1.function.name, place: place(_1.function)) }
      table.write
    end

    private

    def add(function, own, total)
      row = @rows[function] ||= Row.new(function, 0, 0, 0, 0)
      row.own += row.own_now = own
      row.total += row.total_now = total
    end

    def ranked = @rows.values.sort_by { |row| [*SORT_KEYS.fetch(sort).map { -row[_1] }, row.function.name] }
    def load_of(amount) = Units.percent(amount, @latest&.duration_ns || 0)
    def cells(row) = [load_of(row.own_now), load_of(row.total_now), Units.duration(row.own), Units.duration(row.total)]
    def place(function) = function.file && [SourcePath.short(function.file), *function.line&.nonzero?].join(":")
    def loss(reason, count) = Report::Heading::LOSSES.fetch(reason, "#{reason}: %s").sub("%s", Units.count(count))

    def title
      @command = @latest.processes.first.command if @latest
      ["rbsight top, #{Report::Heading::MEASURES.fetch(@measure)}: #{@pid}", *@command].join(" ")
    end

    def summary
      return "No process has answered yet." if @elapsed_ns.zero?
      return "No process answered in the last interval." unless @latest

      processes = Units.plural(@latest.processes.map(&:pid).uniq.size, "process", "processes")
      gc = @latest.amount_by { _1.state&.start_with?("gc") }[true]
      "#{processes}: #{load_of(@latest.total(@latest.amount))} of #{@measure == :cpu ? "a core" : "a thread"} in the " \
        "last #{Units.duration(@latest.duration_ns)}, #{load_of(gc)} in the GC. " \
        "The times cover #{Units.duration(@elapsed_ns)}."
    end

    def empty_message = @latest && @measure == :cpu ? "Nothing has run. --measure wall shows where threads wait." : ""
  end
  private_constant :TopTable
end
