# frozen_string_literal: true

require_relative "../../analysis/costs"
require_relative "format"

module Rbsight
  module Report
    module Export
      # The format of KCachegrind and callgrind_annotate: costs by line, and calls between methods.
      class Callgrind < Format
        LINES = true
        EVENTS = { "cycles" => "Cycles", "bytes" => "Bytes", "allocations" => "Allocations",
                   "retained_bytes" => "RetainedBytes", "retained_objects" => "RetainedObjects",
                   "invalidations" => "Invalidations", "misses" => "Misses", "site_calls" => "Calls" }.freeze
        # The readers take a total from the calls to a method, so every method needs a caller.
        ROOT = Model::Function.new("(all)", "vm").freeze
        NO_FILE = "???"

        def write(io)
          refuse_groups("pick one group with --label, --thread, --process or --state")
          super
        end

        private

        # Every name has its file beside it already.
        def named(tables) = tables

        def reshape(paths) = super(paths.with_sites)

        def write_body
          self << header << definitions
          write_lines
          write_calls
        end

        def metrics = @metrics ||= [amount, *tables.amounts, "misses", "site_calls"].uniq & tables.metrics
        def functions = @functions ||= [*tables.functions, ROOT]
        def costs(columns) = [*columns.map { [" ", _1] }, "\n"]

        def header
          notes = tables.trace? ? losses : ["Calls that were not counted are given as 1", *losses]
          ["# callgrind format", "version: 1", "creator: rbsight #{VERSION}", "cmd: #{Terminal.safe(title)}",
           *notes.map { "desc: Note: #{Terminal.safe(_1)}" }, "positions: line",
           "events: #{metrics.map { EVENTS.fetch(_1) { "#{tables.measure.capitalize}_ns" } }.join(" ")}",
           "summary: #{metrics.map { tables.total(_1) }.join(" ")}", "", ""].join("\n")
        end

        def files = @files ||= functions.map { Terminal.safe(file_of(_1).to_s) }.map { _1.strip.empty? ? NO_FILE : _1 }

        def file_ids
          ids = {}
          @file_ids ||= files.map { ids[_1] ||= ids.size + 1 }
        end

        # A method is known by its file and name, so blocks that share both are told apart by their lines.
        def names
          plain = functions.map { Terminal.safe(_1.name) }
          counts = files.zip(plain).tally
          plain.each_with_index.map do |name, id|
            counts[[files[id], name]] > 1 ? "#{name}:#{functions[id].line}" : name
          end
        end

        # Every name is given once, here, and by its number afterwards.
        def definitions
          named = {}
          names.each_with_index.map do |name, id|
            file = " #{files[id]}" unless named[file_ids[id]]
            named[file_ids[id]] = true
            "fl=(#{file_ids[id]})#{file}\nfn=(#{id + 1}) #{name}\n"
          end.join
        end

        # Names the method at each row where it changes.
        def headings(ids)
          step = ids - ids.take(Column.ids(ids.size) - 1)
          texts = file_ids.each_with_index.map { |file, id| "\nfl=(#{file})\nfn=(#{id + 1})\n" }
          Rows.text(step.choose(ids + 1, 0), ["", *texts])
        end

        def write_lines
          owners = tables.frames.fetch("function")
          lines = tables.frames.fetch("line")
          sums = metrics.map { tables.by_stack(_1).sum_by(tables.stacks.fetch("frame"), lines.size) }
          rows = sums.reduce(:+).rows_at_least(1).then { _1.take(owners.take(_1).order) }
          Rows.new(headings(owners.take(rows)), lines.take(rows), costs(sums.map { _1.take(rows) })).write(self)
        end

        def write_calls
          callees = tables.functions_of_stacks
          sites = calling_frames.take(tables.parents)
          edges, firsts = sites.number_pairs(callees)
          callers, lines = callers_of(sites.take(firsts))
          order = callers.order
          calls, *totals = edge_figures(edges, firsts.size).map { _1.take(order) }
          Rows.new(headings(callers.take(order)), targets(callers.take(order), callees.take(firsts).take(order), calls),
                   lines.take(order), costs(totals)).write(self)
        end

        # Calls that were counted beside samples have no line, so each method's edges start at its first line.
        def calling_frames
          frames = tables.stacks.fetch("frame")
          return frames unless tables.counts?

          order = tables.frames.fetch("line").order
          owners = tables.frames.fetch("function").take(order)
          _, firsts = owners.number_pairs(owners)
          order.take(firsts).sum_by(owners.take(firsts), functions.size).take(tables.functions_of_stacks)
        end

        def callers_of(frames)
          called = frames.at_least(0)
          [called.choose(tables.frames.fetch("function").take(frames), functions.size - 1),
           called.choose(tables.frames.fetch("line").take(frames), 0)]
        end

        # A call of a method that is on the stack already costs nothing, so that its total counts recursion once.
        # After "calls=0", callgrind_annotate would take the cost for the caller's own.
        def edge_figures(edges, count)
          outermost = tables.parents.outermost(tables.functions_of_stacks, tables.functions.size)
          calls = tables.metric?("calls") ? tables.by_stack("calls").sum_by(edges, count) : Column.ids(count) * 0
          [calls.choose(calls, 1),
           *metrics.map { (tables.parents.sum_up(tables.by_stack(_1)) * outermost).sum_by(edges, count) }]
        end

        def targets(callers, callees, calls)
          ids = Column.from(file_ids)
          other_file = (ids.take(callees) - ids.take(callers)).choose(callees + 1, 0)
          [Rows.text(other_file, ["", *file_ids.map { "cfl=(#{_1})\n" }]), "cfn=(", callees + 1, ")\ncalls=", calls,
           " ", Column.from(functions.map { [_1.line || 0, 0].max }).take(callees), "\n"]
        end
      end
    end
  end
end
