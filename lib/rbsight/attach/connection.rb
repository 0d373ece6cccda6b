# frozen_string_literal: true

require "socket"

module Rbsight
  module Attach
    # A client's end of the channel to one process's agent. The protocol is in agent/channel.h.
    class Connection
      HEADER = "aV"
      HEADER_SIZE = 5
      READ_SIZE = 1 << 20

      # `refusal` follows the words "process PID".
      attr_reader :pid, :refusal

      def initialize(socket)
        @socket = socket
        @pid, uid = socket.getsockopt(:SOCKET, :PEERCRED).unpack("iI")
        @received = "".b
        @parts = []
        refuse("belongs to another user") unless uid == Process.euid
      end

      def to_io = @socket
      def open? = !@socket.closed?
      def started? = @started || false
      def owes_part? = open? && @asked
      def close = @socket.close

      # Whether it has gone with all that it recorded.
      def lost? = started? && !@whole && !refusal && !@checkpoint

      def start(options) = order("S", [Process.pid, *options.map { _1.join("=") }].join("\n"))
      def cut = (@asked = order("C") if started? && !@asked)
      def stop = @stop ||= order("E")

      # Reads what has arrived, without waiting.
      def receive
        while open? && (bytes = @socket.read_nonblock(READ_SIZE, exception: false)) != :wait_readable
          return close unless bytes

          @received << bytes
          take_messages
        end
      rescue SystemCallError
        close
      end

      # The tables of the parts that have come since the last call.
      def take_parts = @parts.shift(@parts.size)

      # For a process that never sent its last part.
      def checkpoint = @checkpoint&.then { decode(_1) }

      private

      def order(type, text = "")
        @socket.write([type, text.bytesize].pack(HEADER), text) if open?
        true
      rescue SystemCallError
        true # its last words are still to be read
      end

      def take_messages
        while @received.bytesize >= HEADER_SIZE
          type, size = @received.unpack(HEADER)
          return if @received.bytesize < HEADER_SIZE + size

          payload = @received.byteslice(HEADER_SIZE, size)
          @received = @received.byteslice((HEADER_SIZE + size)..)
          take(type, payload)
        end
      end

      def take(type, payload)
        case type
        when "K" then @started = true
        when "k" then @checkpoint = payload
        when "X" then refuse(payload.force_encoding(Encoding::UTF_8).scrub)
        when "P", "L" then take_part(payload, last: type == "L")
        end
      rescue FormatError => e
        refuse("sent a profile that #{e.message}")
      end

      def take_part(payload, last:)
        @parts << decode(payload)
        @checkpoint = @asked = nil
        @whole = last
        close if last
      end

      def decode(file) = Model::Reader.new(Native.decode(file)).tables

      def refuse(why)
        @refusal = why
        close
      end
    end
  end
end
