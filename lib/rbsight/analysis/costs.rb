# frozen_string_literal: true

module Rbsight
  # The figures of a set of things, such as methods, call paths or lines: a column for each figure, made on demand.
  class Costs
    Row = Struct.new(:id, :own, :total, :calls, :wait, :suspended)

    def self.of_functions(tables) = new(tables, tables.functions_of_stacks, tables.functions.size)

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

    def total_amount = total(@tables.amount)

    # Positive for the things that are on any measured stack.
    def presence
      stacks = @tables.measurements.fetch("stack")
      measured = ((stacks * 0) + 1).sum_by(stacks, @keys.size)
      @tables.parents.sum_up(measured).sum_by(@keys, @count)
    end

    def present = presence.rows_at_least(1).to_a

    def row(id)
      extras = %w[calls wait suspended].map { own(_1)[id] if @tables.metric?(_1) }
      Row.new(id, self_amount[id], total_amount[id], *extras)
    end

    private

    def by_stack(metric) = @columns[[:stack, metric]] ||= @tables.by_stack(metric)
    def outermost = @outermost ||= @tables.parents.outermost(@keys, @count)
  end
  private_constant :Costs
end
