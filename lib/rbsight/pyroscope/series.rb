# frozen_string_literal: true

require "socket"

module Rbsight
  module Pyroscope
    # A service's name and labels, in the form that Pyroscope reads: name{key=value,...}. That form has no escapes.
    class Series
      NAME = %r{\A[A-Za-z0-9_./-]+\z}
      KEY = /\A(?!__)[A-Za-z_][A-Za-z0-9_.]*\z/
      VALUE = /\A[^,{}\p{Cc}]+\z/

      def initialize(name, pairs)
        raise ArgumentError, "Pyroscope needs the service's name: add --name NAME" unless name
        unless name.b.match?(NAME)
          raise ArgumentError, "a service's name may have letters, digits and _ . / -, unlike #{name.inspect}"
        end

        @name = name
        @labels = { "host" => Socket.gethostname.b.gsub(/[^\w.-]/n, "_"), **pairs.to_h { label(_1) } }
      end

      def to_s = "#{@name}{#{@labels.map { _1.join("=") }.join(",")}}"

      private

      def label(pair)
        key, value = pair.dup.force_encoding(Encoding::UTF_8).scrub.split("=", 2)
        return [key, value] if key&.match?(KEY) && value&.match?(VALUE)

        raise ArgumentError, "a label must be KEY=VALUE, with letters, digits and _ in the key and no , { or } in " \
                             "the value, unlike #{pair.inspect}"
      end
    end
  end
end
