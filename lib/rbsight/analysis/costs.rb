# frozen_string_literal: true

require_relative "activity"

module Rbsight
  module Analysis
    # The figures of a set of things, such as methods, call paths or lines: a column for each figure, made on demand.
    class Costs
      Row = Struct.new(:id, :own, :total, :calls, :wait, :suspended, :running, :total_running, :jit, :idle,
                       :total_idle)

      def self.of_functions(tables) = new(tables, tables.functions_of_stacks, tables.functions.size)

      # Keyed by what the block gives for a frame's function and line, which is nil for frames that are no such thing.
      # Returns the costs and the things, by id.
      def self.of_frames(tables)
        ids = {}
        keys = tables.frames.values_at("function", "line").map(&:to_a).transpose.map do |function, line|
          thing = yield(function, line)
          thing ? ids[thing] ||= ids.size : -1
        end
        [new(tables, Column.from(keys).take(tables.stacks.fetch("frame")), ids.size), ids.keys]
      end

      # `keys` gives each stack's thing, of `count`. A stack counts toward a total only where its thing first
      # appears on it, so recursion counts once.
      def initialize(tables, keys, count)
        @tables = tables
        @keys = keys
        @count = count
        @columns = {}
      end

      def own(metric) = @columns[[:own, metric]] ||= by_stack(metric).sum_by(@keys, @count)

      def total(metric)
        @columns[[:total, metric]] ||= (@tables.parents.sum_up(by_stack(metric)) * outermost).sum_by(@keys, @count)
      end

      # The measured amount without the wait for other threads.
      def self_amount
        @self_amount ||= @tables.metric?("wait") ? own(@tables.amount) - own("wait") : own(@tables.amount)
      end

      # With the amount of the frames below that are no thing of their own, such as the C methods that a line calls.
      def reach(metric = @tables.amount)
        @columns[[:reach, metric]] ||= by_stack(metric).sum_by(@tables.parents.inherit(@keys), @count)
      end

      def total_amount = total(@tables.amount)

      # Positive for the things that are on any measured stack.
      def presence = @tables.parents.sum_up(@tables.rows_by_stack).sum_by(@keys, @count)
      def present = presence.rows_at_least(1).to_a

      def row(id)
        extras = %w[calls wait suspended].map { own(_1)[id] if @tables.metric?(_1) }
        Row.new(id, self_amount[id], total_amount[id], *extras, *sampled.map { _1[id] })
      end

      private

      def sampled
        @sampled ||=
          @tables.samples? ? [own(:running), total(:running), own(:jit), own(:idle), total(:idle)] : []
      end

      # Besides the profile's own metrics there are :running, the time in which a thread was not waiting, :idle, and the
      # time in each tier, such as :jit.
      def by_stack(metric)
        @columns[[:stack, metric]] ||=
          case metric
          when String then @tables.by_stack(metric)
          when :running then @tables.by_stack_where { !Activity::WAITING.include?(_1.state) }
          when :idle then @tables.by_stack_where { Activity.idle?(_1) }
          else @tables.by_stack_where { _1.tier == metric.name }
          end
      end

      def outermost = @outermost ||= @tables.parents.outermost(@keys, @count)
    end
  end
end
