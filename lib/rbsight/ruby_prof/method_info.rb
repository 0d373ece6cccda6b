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
    TIE_SECONDS = 0.0001
    private_constant :TIE_SECONDS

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

    # By total time; of two that took about as long, the one that is nearer to the root is the greater.
    def <=>(other)
      return unless other.is_a?(MethodInfo)

      (total_time - other.total_time).abs > TIE_SECONDS ? total_time <=> other.total_time : rank <=> other.rank
    end

    def to_s = "#{full_name} (#{measurement}, wt: #{wait_time}, ct: #{children_time})"
    def inspect = "#<#{self.class} #{self}>"

    protected

    attr_reader :identity

    def rank = [-call_trees.min_depth, full_name]

    private

    def add(call_tree, nested:, nested_edge:)
      @recursive ||= nested
      measurement.__send__(:add, call_tree.measurement, nested:)
      call_tree.__send__(:file_under, self, nested_edge)
      call_trees.call_trees << call_tree
    end
  end
end
