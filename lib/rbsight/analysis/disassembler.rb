# frozen_string_literal: true

module Rbsight
  module Analysis
    # x86-64 machine code as text, through Capstone.
    module Disassembler
      # The loader does not search Homebrew's folder on ARM.
      LIBRARIES = %w[libcapstone.so.5 libcapstone.so.4 libcapstone.5.dylib libcapstone.4.dylib
                     /opt/homebrew/lib/libcapstone.5.dylib].freeze

      class << self
        def fault
          given = ENV.fetch("RBSIGHT_CAPSTONE", "")
          return if Native.load_disassembler(given.empty? ? LIBRARIES : [given])

          "install Capstone 4 or 5 (libcapstone4, libcapstone5 or capstone)#{", not #{given}" unless given.empty?}"
        end

        def check
          reason = fault
          raise Error, "machine code cannot be shown: #{reason}" if reason
        end

        # [address, text] pairs.
        def instructions(hex, address)
          check
          Native.disassemble([hex].pack("H*"), address)
        end
      end
    end
  end
end
