# frozen_string_literal: true

module RubyProf
  # All the places of one method in a thread's call tree.
  class CallTrees
    attr_reader :call_trees

    def initialize
      @call_trees = []
    end

    def min_depth = call_trees.map(&:depth).min || 0

    # One sum for each method that called this one, which is its `parent.target`.
    def callers = sums(call_trees.select(&:parent).group_by { _1.parent&.target })

    # One sum for each method that this one called, which is its `target`.
    def callees = sums(call_trees.flat_map(&:children).group_by(&:target))

    def inspect = "#<#{self.class} of #{call_trees.size}>"

    private

    def sums(groups) = groups.values.map { _1.fetch(0).__send__(:sum_of, _1) }
  end
end
