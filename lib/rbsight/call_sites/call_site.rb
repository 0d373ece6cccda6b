# frozen_string_literal: true

module Rbsight
  # A place in the source that calls a method. From Rbsight.call_sites it has a `cache`; from Profile#sites it has the
  # counters, from `calls` on. docs/call-sites.md describes the fields.
  CallSite = Struct.new(:file, :line, :name, :kind, :arguments, :within, :cache,
                        :calls, :misses, :state, :cause, :receivers, :called_from_c)

  # The parts of a call site, and how it reads.
  class CallSite
    # How the call passes its arguments.
    Arguments = Struct.new(:length, :splat, :keywords, :keyword_splat, :block_argument, keyword_init: true) # rubocop:disable Lint/StructNewOverride

    # Sites share these, as there are few.
    class Arguments
      FLAGS = %i[splat keywords keyword_splat block_argument].freeze
      private_constant :FLAGS

      # From the number of arguments, shifted left past a bit for each flag.
      # @api private
      def self.unpack(shape)
        (@known ||= {})[shape] ||=
          new(length: shape >> FLAGS.size, **FLAGS.each_with_index.to_h { |flag, bit| [flag, shape[bit] == 1] }).freeze
      end
    end

    # What a site's inline cache holds. Only a :valid one has more than a state.
    Cache = Struct.new(:state, :receiver_class, :owner, :target, keyword_init: true) do
      def to_s
        return state.name unless state == :valid && receiver_class && target

        # The program's classes may override to_s.
        receiver, holder = [receiver_class, owner].map { Module.instance_method(:to_s).bind_call(_1) }
        "valid: #{receiver} => #{holder}##{target.name}"
      end

      def inspect = "#<Rbsight::CallSite::Cache #{self}>"
      def pretty_print(printer) = printer.text(inspect)
    end

    # A class that a site saw, by name, and the method that the call reached. Objects with a `singleton` class stand
    # under the class that they were made from.
    Receiver = Struct.new(:class_name, :singleton, :target, :calls, keyword_init: true)

    # Finding the column may mean parsing the file, so that waits until it is asked for.
    def initialize(*fields, &find_column)
      super(*fields, &nil) # steep:ignore UnexpectedPositionalArgument
      @find_column = find_column
      freeze
    end

    def column = @find_column&.call
    def to_h = { file:, line:, column:, **super }
    def location = [file, line, *column].join(":")

    def to_s
      counts = ", #{calls} calls, #{misses} misses" if calls&.positive?
      "#{location} #{name} (#{kind}#{", from C" if called_from_c}) #{cache || state}#{counts}"
    end

    def inspect = "#<Rbsight::CallSite #{self}>"
    def pretty_print(printer) = printer.text(inspect)
  end
end
