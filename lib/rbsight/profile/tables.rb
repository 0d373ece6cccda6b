# frozen_string_literal: true

require_relative "metrics"
require_relative "schema"

module Rbsight
  module Model
    # The model behind Profile: the data of each table in the Schema. Ask it what it has, and not for its mode.
    class Tables
      attr_reader :meta, *Schema::TABLES.map(&:name)

      def initialize(**parts)
        @parts = parts.transform_values(&:freeze).freeze
        @parts.each { |name, part| instance_variable_set(:"@#{name}", part) }
        freeze
      end

      def with(**changes) = Tables.new(**@parts, **changes)

      def [](table) = @parts.fetch(table.name)

      # Points every fact's reference to a "stack", a "context" and so on at its new id, and drops those that get -1.
      def remap(target, new_ids) = with(**Schema::FACTS.to_h { [_1.name, _1.remap(self[_1], target, new_ids)] })

      # How many rows a reference to this may choose from.
      def count_of(target) = Schema::BY_ID.fetch(target).then { _1.size(self[_1]) }

      # What the recorder was asked for, to show to people.
      def mode = meta.fetch("mode").to_sym
      def measure = meta.fetch("measure").to_sym

      # Every metric that reports can rank by: a memory profile has several.
      def amounts = metric_types.filter_map { _1.name if _1.kind == "amount" }
      # The one that they do.
      def amount = amounts.then { _1.include?(measure.name) ? measure.name : _1.fetch(0) }
      def unit(metric = amount) = metric_types.find { _1.name == metric }&.unit || Metrics.unit_of(metric)
      def timed? = %w[nanoseconds cycles].include?(unit)

      # Time in samples, each with its thread's state.
      def samples? = metric?("samples") && metric?("time")
      # Samples, and beside them the calls of Ruby methods.
      def counts? = samples? && metric?("calls")
      # Every call, timed or counted by a tracer.
      def trace? = metric?("calls") && !samples?
      # Objects by class, allocated and retained.
      def memory? = Metrics::MEMORY.all? { metric?(_1) }
      # Call sites and their caches, which threads share.
      def sites? = metric?("invalidations")
      def lines? = samples? || memory?

      def metrics = measurements.keys - %w[stack context]
      def metric?(name) = measurements.key?(name)
      def total(metric) = metric?(metric) ? measurements.fetch(metric).sum : 0

      def parents = stacks.fetch("parent")
      def functions_of_stacks = frames.fetch("function").take(stacks.fetch("frame"))
      def by_stack(metric) = measurements.fetch(metric).sum_by(measurements.fetch("stack"), parents.size)
      def rows_by_stack = measurements.fetch("stack").then { ((_1 * 0) + 1).sum_by(_1, parents.size) }
      def by_context(metric) = measurements.fetch(metric).sum_by(measurements.fetch("context"), contexts.size)

      # A process has a row for each period, and the same threads run through them all.
      def count_threads(rows)
        by_row = rows.group_by(&:process).map { |process, some| [processes[process].pid, some.sum(&:thread_count)] }
        by_row.group_by(&:first).sum { |_, counts| counts.map(&:last).max || 0 }
      end

      def native? = processes.any? { _1.details["native"] }
      def interval_adapts? = processes.any? { _1.details["interval_adapts"] }
      def detail(name) = processes.filter_map { _1.details[name] }

      # For each stack, 1 if the block accepts its function, and else 0.
      def stack_flags = Column.from(functions.map { yield(_1) ? 1 : 0 }).take(functions_of_stacks)

      # For each stack, the nearest flagged one among itself and its callers, or -1.
      def innermost_stacks(flags) = parents.inherit(flags.choose(Column.ids(flags.size), -1))

      # For each stack, its innermost frame whose function the block accepts, or -1.
      def innermost_frames(&) = parents.inherit(stack_flags(&).choose(stacks.fetch("frame"), -1))
      def method_frames = innermost_frames { %w[ruby c].include?(_1.kind) }

      # [file, line]
      def place_of(frame) = [functions[frames.fetch("function")[frame]].file, frames.fetch("line")[frame]]

      # The measured amount of each stack, in the contexts that the block accepts.
      def by_stack_where
        accepted = Column.from(contexts.map { yield(_1) ? 1 : 0 }).take(measurements.fetch("context"))
        (measurements.fetch(amount) * accepted).sum_by(measurements.fetch("stack"), parents.size)
      end

      # The sum of the measured amount for each value that the block gives a context.
      def amount_by(metric = amount)
        contexts.zip(by_context(metric).to_a).each_with_object(Hash.new(0)) do |(context, sum), sums|
          sums[yield(context)] += sum
        end
      end

      def losses = processes.map(&:losses).reduce({}) { |all, some| all.merge(some) { |_, a, b| a + b } }.freeze

      # The time during which any process was being recorded.
      def duration_ns
        reached = 0
        processes.sort_by(&:started_at_ns).sum do |process|
          start = [process.started_at_ns, reached].max
          reached = [process.started_at_ns + process.duration_ns, start].max
          reached - start
        end
      end

      def to_document = { meta:, **Schema::TABLES.to_h { [_1.name, _1.dump(self[_1])] } }
    end
  end
end
