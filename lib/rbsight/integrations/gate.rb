# frozen_string_literal: true

module Rbsight
  module Integrations
    # Decides who may ask for a profile: nobody, until there is a secret or a block. With both, both must agree.
    class Gate
      HEADER = "HTTP_X_RBSIGHT_SECRET"

      def initialize(secret, authorize)
        unless secret.nil? || (secret.is_a?(String) && !secret.strip.empty?)
          raise ArgumentError, "secret must be a String that is not blank, or nil for none"
        end
        raise ArgumentError, "authorize must respond to call" unless authorize.nil? || authorize.respond_to?(:call)

        @secret = secret&.b.freeze
        @authorize = authorize
      end

      def configured? = !(@secret || @authorize).nil?

      def admits?(env)
        configured? && (@secret.nil? || secret?(env[HEADER].to_s)) && (@authorize.nil? || @authorize.call(env))
      end

      # Error pages print the middleware.
      def inspect = "#<#{self.class}>"

      private

      # The time depends on the length of the guess alone. OpenSSL has such a comparison, but it is a gem.
      def secret?(guess)
        difference = guess.bytesize ^ @secret.bytesize
        guess.each_byte.with_index { |byte, at| difference |= byte ^ @secret.getbyte(at % @secret.bytesize).to_i }
        difference.zero?
      end
    end
  end
end
