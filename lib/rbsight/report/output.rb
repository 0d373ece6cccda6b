# frozen_string_literal: true

module Rbsight
  module Report
    # Writes reports to an IO, whatever its encoding and Ruby's defaults.
    module Output
      # For an encoding that lacks them. Any other character is then written as an escape.
      STAND_INS = { "…" => "~", "µ" => "u", "├" => "+", "└" => "`", "│" => "|" }.freeze
      AS_UTF8 = [Encoding::UTF_8, Encoding::BINARY, Encoding::US_ASCII].freeze

      class << self
        # For a format that fixes its own encoding. The bytes are marked with the IO's, so that it does not convert
        # them.
        def bytes(io, bytes) = io.write(bytes.dup.force_encoding(encoding_of(io) || Encoding::UTF_8))

        # For what people read: in the IO's encoding, or UTF-8 if that says nothing about bytes above 127.
        def text(io, text)
          encoding = encoding_of(io)
          return bytes(io, text) if encoding.nil? || AS_UTF8.include?(encoding)

          io.write(text.encode(encoding, fallback: ->(char) { STAND_INS.fetch(char) { char.dump[1...-1] } }))
        end

        # Without the time in gzip's header (RFC 1952), so that a profile always gives the same bytes.
        def undated(gzipped) = gzipped.tap { _1[4, 4] = "\0\0\0\0" }

        private

        def encoding_of(io) = (io.external_encoding if io.respond_to?(:external_encoding))
      end
    end
  end
end
