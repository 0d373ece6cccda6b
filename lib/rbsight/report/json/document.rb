# frozen_string_literal: true

require "json"
require_relative "../../analysis/groups"
require_relative "../output"
require_relative "events"
require_relative "memory"
require_relative "questions"
require_relative "samples"
require_relative "sites"

module Rbsight
  module Report
    module Json
      # The report for scripts. Its fields are public interface: docs/reports.md lists them.
      class Document
        # A script gets the idle waits too, and is told how much of each figure they are.
        DEFAULTS = { idle: :marked }.freeze

        def initialize(view)
          @view = view
          @tables = view.tables
          @suffix = @tables.amount == "time" ? "ns" : @tables.amount
        end

        def write(io) = Output.bytes(io, "#{JSON.generate(document)}\n")

        private

        attr_reader :view, :tables

        def document
          { mode: tables.mode, measure: tables.measure, duration_ns: tables.duration_ns, losses: tables.losses,
            **overhead, processes: processes, threads: threads,
            functions: view.limited(view.ranked_functions).map { function(_1) },
            **sections, **Events.new(view).to_h, **Questions.new(view).to_h, **breakdown }
        end

        def sections
          { **(tables.samples? ? Samples.new(view).to_h : {}), **(tables.sites? ? Sites.new(view).to_h : {}),
            **(tables.memory? ? Memory.new(view).to_h : {}) }
        end

        def breakdown
          return {} unless view.by

          groups = Analysis::Groups.new(tables, view.by)
          { by: groups.to_a.map { group(_1).merge(groups.calls? ? { calls: _1.calls } : {}) } }
        end

        def group(group)
          { value: group.value, **totals(group.amounts), **{ count: group.times }.compact,
            **Analysis::Groups.percentiles(group).transform_keys { :"#{_1}_ns" },
            **(tables.samples? ? { idle_ns: group.idle } : {}),
            **(tables.sites? ? group.to_h.slice(:calls, :misses) : {}) }
        end

        def totals(amounts) = amounts.transform_keys { :"total_#{_1 == "time" ? "ns" : _1}" }

        def overhead
          tables.timed? && tables.metric?("overhead") ? { "overhead_#{@suffix}": tables.total("overhead") } : {}
        end

        def processes = tables.processes.map { _1.to_h.slice(:pid, :main, :command, :ruby, :duration_ns) }

        def threads
          sums = tables.amounts.to_h { [_1, tables.amount_by(_1, &:thread)] }
          tables.threads.each_with_index.map do |thread, id|
            { pid: tables.processes[thread.process].pid, number: thread.number.nonzero?, name: thread.name,
              count: thread.thread_count, **totals(sums.transform_values { _1[id] }) }
          end
        end

        def function(row)
          { **tables.functions[row.id].to_h.slice(:name, :file, :line, :kind),
            **{ library: tables.functions[row.id].library }.compact,
            **(tables.memory? ? Memory.amounts(view.function_costs, row.id) : figures(row)) }
        end

        def figures(row)
          amounts = { self: row.own, total: row.total, self_running: row.running, total_running: row.total_running,
                      self_idle: row.idle, total_idle: row.total_idle }
          amounts[:jit] = row.jit if view.tiers.known?
          amounts.update(wait: row.wait, suspended: row.suspended) if %i[wall cycles].include?(tables.measure)
          { **calls(row), **amounts.compact.transform_keys { :"#{_1}_#{@suffix}" },
            **cycles_as_time(amounts.compact) }
        end

        # Beside samples, only Ruby methods have a count.
        def calls(row) = tables.counts? ? { calls: row.calls.nonzero? } : { calls: row.calls }.compact

        def cycles_as_time(amounts)
          rates = tables.detail("cycles_per_second").select(&:positive?)
          return {} if rates.empty?

          amounts.to_h { |name, cycles| [:"#{name}_ns", cycles * 1_000_000_000 * rates.size / rates.sum] }
        end
      end
    end
  end
end
