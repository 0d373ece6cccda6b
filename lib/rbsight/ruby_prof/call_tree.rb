# frozen_string_literal: true

require_relative "method_info"

module RubyProf
  # One call path: a method, reached through its parent.
  class CallTree
    include Measured

    attr_reader :target, :parent, :measurement

    def initialize(target)
      @target = target
      @measurement = Measurement.new(0, 0, 0, 0)
      @parent = @children = @depth = @place = nil
      @nested_edge = false
    end

    def children = @children&.values || []

    def add_child(child)
      raise IndexError, "#{self} already has a child for #{child.target.full_name}" if @children&.key?(child.target)

      child.parent = self
      (@children ||= {})[child.target] = child
    end

    # Threads number their nodes, so only a tree that was built by hand is climbed.
    def depth = @depth || Enumerator.produce(parent) { _1&.parent }.take_while(&:itself).size

    # Where the first of these calls stands: nil and 0 if C code made it. A root has its method's place.
    def source_file = parent ? place&.first : target.source_file
    def line = parent ? place&.last || 0 : target.line

    def ==(other) = equal?(other)
    def <=>(other) = (rank <=> other.rank if other.is_a?(CallTree))
    def to_s = "<#{self.class} - #{target.full_name}>"
    alias inspect to_s

    protected

    attr_writer :parent
    attr_accessor :place

    def nested_edge? = @nested_edge
    def rank = [total_time, target.full_name]

    private

    def child_for(target, place)
      @children&.[](target) || add_child(CallTree.new(target)).tap { _1.place = place }
    end

    def file_under(target, nested_edge)
      @target = target
      @nested_edge = nested_edge
      @depth = (parent&.depth || -1) + 1
    end

    def sum_of(call_trees)
      sum = CallTree.new(target)
      sum.parent = parent
      sum.place = place
      call_trees.each { sum.measurement.__send__(:add, _1.measurement, nested: _1.nested_edge?) }
      sum
    end
  end

  # Walks a call tree, and yields each node with :enter, then with :exit after its children.
  class CallTreeVisitor
    def initialize(call_tree, max_depth: nil)
      @call_tree = call_tree
      @max_depth = max_depth
    end

    def visit
      # @type var pending: Array[[CallTree, :enter | :exit, Integer]]
      pending = [[@call_tree, :enter, 0]]
      while (step = pending.pop)
        node, event, depth = step
        yield node, event
        next if event == :exit

        pending << [node, :exit, depth]
        node.children.reverse_each { pending << [_1, :enter, depth + 1] } unless @max_depth&.<=(depth)
      end
    end
  end
end
