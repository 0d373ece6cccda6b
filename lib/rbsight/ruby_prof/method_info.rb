# frozen_string_literal: true

require_relative "call_trees"
require_relative "identity"
require_relative "measurement"

module RubyProf
  # How many objects of a class were made on a line.
  Allocation = Struct.new(:klass_name, :klass_flags, :source_file, :line, :count) # rubocop:disable Lint/StructNewOverride

  # One method's figures in one thread.
  class MethodInfo
    include Measured

    MODULE_INCLUDEE = 1
    CLASS_SINGLETON = Identity::CLASS_SINGLETON
    MODULE_SINGLETON = Identity::MODULE_SINGLETON
    OBJECT_SINGLETON = Identity::OBJECT_SINGLETON
    OTHER_SINGLETON = Identity::OTHER_SINGLETON

    attr_reader :measurement, :call_trees, :allocations

    def initialize(owner, name)
      @identity = owner.is_a?(Identity) ? owner : Identity.of_method(owner, name)
      @measurement = Measurement.new(0, 0, 0, 0)
      @call_trees = CallTrees.new
      @allocations = []
      @recursive = false
    end

    def klass_name = identity.klass_name
    def klass_flags = identity.klass_flags
    def method_name = identity.method_name
    def full_name = identity.full_name
    def source_file = identity.file
    def line = identity.line
    def recursive? = @recursive

    def ==(other) = other.is_a?(MethodInfo) && identity.key == other.identity.key
    alias eql? ==
    def hash = identity.key.hash

    # By total time; of a caller and a callee that took as long, the caller is the greater.
    def <=>(other) = (rank <=> other.rank if other.is_a?(MethodInfo))

    def to_s = "#{full_name} (#{measurement}, wt: #{wait_time}, ct: #{children_time})"
    def inspect = "#<#{self.class} #{self}>"

    protected

    attr_reader :identity

    def rank = [total_time, -call_trees.min_depth, full_name]

    private

    def add(call_tree, nested:, nested_edge:)
      @recursive ||= nested
      measurement.__send__(:add, call_tree.measurement, nested:)
      call_tree.__send__(:file_under, self, nested_edge)
      call_trees.call_trees << call_tree
    end
  end
end
