# frozen_string_literal: true

module RubyProf
  # Iterators and other core methods that join unrelated parts of a call graph.
  module ExcludeCommonMethods
    ENUMERABLE_NAMES = Enumerable.instance_methods(false).freeze
    COLLECTION = [*ENUMERABLE_NAMES, :each, :==, :eql?, :hash, :collect!, :map!, :reject!, :select!, :delete_if,
                  :keep_if, :as_json, :encode_json, :to_json].freeze
    NAMES = {
      Array: [*COLLECTION, :each_index, :index, :sort!, :sort_by!, :uniq!],
      BasicObject: %i[!=],
      Class: %i[new],
      Enumerable: [*ENUMERABLE_NAMES, :each],
      Enumerator: [*ENUMERABLE_NAMES, :each],
      Hash: COLLECTION + %i[[] []= dup each_key each_pair each_value except except! fetch initialize_dup slice slice!],
      Integer: %i[< succ times],
      Kernel: %i[block_given? dup initialize_dup public_send send tap],
      Method: %i[[]],
      Module: %i[new],
      Proc: %i[call yield],
      Range: %i[each],
      Set: [*COLLECTION, :classify, :divide],
      String: %i[gsub gsub! sub sub!]
    }.freeze
    private_constant :COLLECTION, :NAMES

    def self.apply!(profile)
      NAMES.each { |owner, names| profile.__send__(:exclude_by_name, owner, names) }
      profile.exclude_singleton_methods!(GC, :start)
    end
  end
end
