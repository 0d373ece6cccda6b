# frozen_string_literal: true

require_relative "call_tree"

module RubyProf
  # The calls of one fiber.
  class Thread
    attr_reader :call_tree, :id, :fiber_id

    def initialize(call_tree, thread, fiber)
      fill(call_tree, thread&.object_id, fiber&.object_id)
    end

    def methods = @methods.dup
    def total_time = call_tree.total_time
    def wait_time = methods.sum(0.0, &:wait_time)

    def merge!(other)
      # @type var pending: Array[[CallTree, CallTree]]
      pending = [[call_tree, other.call_tree]]
      while (pair = pending.pop)
        ours, theirs = pair
        ours.measurement.merge!(theirs.measurement)
        theirs.children.each { pending << [ours.__send__(:child_for, _1.target, _1.__send__(:place)), _1] }
      end
      fill(call_tree, id, fiber_id, overhead + other.overhead, allocations + other.allocations)
      other
    end

    def inspect = "#<#{self.class} #{id}, #{call_tree}>"

    protected

    # The cost of tracing that was taken out of the times.
    attr_reader :overhead

    def allocations = methods.flat_map(&:allocations)

    private

    def fill(call_tree, id, fiber_id, overhead = 0.0, allocations = [])
      @call_tree = call_tree
      @id = id
      @fiber_id = fiber_id
      @overhead = overhead
      @methods = index_methods
      place(allocations)
      self
    end

    def index_methods
      methods = {}
      open = Hash.new(0).compare_by_identity
      open_edges = Hash.new { |edges, caller| edges[caller] = Hash.new(0).compare_by_identity }.compare_by_identity
      CallTreeVisitor.new(call_tree).visit do |node, event|
        entering = event == :enter
        method = node.target
        method = (methods[method] ||= MethodInfo.new(method.__send__(:identity), nil)) if entering
        edges = open_edges[node.parent&.target]
        method.__send__(:add, node, nested: open[method].positive?, nested_edge: edges[method].positive?) if entering
        open[method] += entering ? 1 : -1
        edges[method] += entering ? 1 : -1
      end
      methods.values
    end

    # Each line's objects go to the innermost method around it, or else to the root.
    def place(allocations)
      by_file = methods.group_by(&:source_file)
      allocations.group_by { _1.to_a.first(4) }.each do |(name, flags, file, line), same|
        around = by_file.fetch(file, []).select { _1.__send__(:identity).lines&.cover?(line) }.max_by(&:line)
        (around || call_tree.target).allocations << Allocation.new(name, flags, file, line, same.sum(&:count))
      end
    end

    # In rows, parents first: Marshal would recurse through a deep tree.
    def marshal_dump
      numbers = {}.compare_by_identity
      CallTreeVisitor.new(call_tree).visit { |node, _| numbers[node] ||= numbers.size }
      rows = numbers.keys.map do |node|
        [numbers[node.parent], node.target.__send__(:identity), node.measurement, node.__send__(:place)]
      end
      [rows, id, fiber_id, overhead, allocations]
    end

    def marshal_load(dumped)
      rows, *rest = dumped
      nodes = []
      rows.each do |parent, identity, measurement, place|
        target = MethodInfo.new(identity, nil)
        nodes << (parent ? nodes.fetch(parent).__send__(:child_for, target, place) : CallTree.new(target))
        nodes.last.measurement.merge!(measurement)
      end
      __send__(:fill, nodes.first, *rest)
    end
  end
end
