# frozen_string_literal: true

module Rbsight
  module Integrations
    # Replaces a method by one that calls it. Prepending a module would change the ancestors, and would recurse for
    # ever once another library wraps the same method with alias_method.
    module Wrapping
      NO_LABELS = Native.encode_labels({})

      private

      # Gives nil if `owner` has no such method yet. The block gets the receiver, the original Method, the
      # arguments and the block.
      def wrap(owner, name, &wrapper)
        replace(owner, name) do |original|
          owner.define_method(name) { |*arguments, &block| wrapper.call(self, original.bind(self), arguments, block) }
        end
      end

      # As #wrap, for a method that takes a request and no block. YJIT calls this form directly, and not the other.
      def wrap_handler(owner, name, &wrapper)
        replace(owner, name) do |original|
          owner.define_method(name) { |request| wrapper.call(self, original.bind(self), request) }
        end
      end

      def replace(owner, name)
        hidden = owner.private_method_defined?(name, false)
        original = own_method(owner, name) if hidden || owner.method_defined?(name, false)
        return unless original

        quietly { yield original }
        owner.__send__(:private, name) if hidden
        name
      end

      # Under -w, Ruby warns of a redefinition.
      def quietly
        verbose = $VERBOSE
        $VERBOSE &&= false
        yield
      ensure
        $VERBOSE = verbose
      end

      def own_method(owner, name)
        method = owner.instance_method(name)
        method = method.super_method until method.nil? || method.owner == owner
        return method unless method&.parameters&.any? { |kind, _| %i[key keyreq].include?(kind) }

        raise Error, "this version's #{name} takes keywords"
      end

      # The program's code is always called under a label, if only an empty one: all else that we call is hidden.
      def call_under(labels, method, arguments, block = nil) = Native.call_under(labels, method, nil, arguments, block)

      # Counts and times an entry into the labels that the block gives. Work that cannot be named is still done.
      def enter(method, arguments, block)
        labels = begin
          Native.encode_labels(yield)
        rescue StandardError
          NO_LABELS
        end
        Native.count_entry(labels)
        start = Native.start_entry
        begin
          call_under(labels, method, arguments, block)
        ensure
          Native.end_entry(labels, start, false)
        end
      end
    end
  end
end
