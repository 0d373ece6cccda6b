# frozen_string_literal: true

module Rbsight
  module Integrations
    # A response's body that does its work under labels. It answers to just what the real one does, as a server picks
    # its way of sending by that.
    class Body
      OPTIONAL = %i[each call to_ary].freeze

      # The response, with its body wrapped. The block is called once, when the body is done with.
      def self.wrap(response, labels, &done)
        body = response[2] if response.is_a?(Array) && response.size == 3
        return [response[0], response[1], new(body, labels, done)] if lazy?(body)

        done&.call
        response
      end

      # The others have no work left to do, and servers have short cuts for their classes.
      def self.lazy?(body) = !(body.nil? || body.is_a?(File) || (body.is_a?(Array) && !body.respond_to?(:close)))
      private_class_method :new, :lazy?

      def initialize(body, labels, done)
        @body = body
        @labels = labels
        @done = done
      end

      def each(&block) = block ? forward(:each, [], block) : enum_for(:each)
      def call(stream) = forward(:call, [stream])

      # Rack lets a server call this in place of both #each and #close.
      def to_ary = forward(:to_ary, [])&.tap { finish }

      def close
        forward(:close, []) if @body.respond_to?(:close)
      ensure
        finish
      end

      def respond_to?(name, *) = OPTIONAL.include?(name.to_sym) ? @body.respond_to?(name) : super

      private

      def respond_to_missing?(name, _private) = @body.respond_to?(name)
      def method_missing(name, ...) = @body.respond_to?(name) ? @body.public_send(name, ...) : super
      def forward(name, arguments, block = nil) = Native.call_under(@labels, @body, name, arguments, block)

      def finish
        done = @done
        @done = nil
        done&.call
      end
    end
  end
end
