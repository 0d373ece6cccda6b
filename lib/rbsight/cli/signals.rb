# frozen_string_literal: true

module Rbsight
  class CLI
    # Turns signals into something that IO.select can wait for.
    class Signals
      ENDING = %w[INT TERM HUP].freeze

      # INT, TERM and HUP ask for an orderly end. Any other that has not been taken has its usual effect afterwards.
      def self.catch(names = ENDING)
        signals = new
        handlers = names.to_h { |name| [name, trap(name) { signals << name }] }
        trap("HUP", "IGNORE") if handlers["HUP"] == "IGNORE" # under nohup
        yield signals
      ensure
        handlers&.each { |name, handler| trap(name, handler) }
        unanswered = signals ? signals.take - ENDING : []
        signals&.close
        unanswered.each { Process.kill(_1, Process.pid) }
      end

      def initialize
        @reader, @writer = IO.pipe
      end

      def to_io = @reader
      def <<(name) = @writer.write_nonblock("#{name} ", exception: false)
      def close = [@reader, @writer].each(&:close)

      # The names of those that have come since the last call.
      def take = @reader.read_nonblock(1 << 16, exception: false).then { _1.is_a?(String) ? _1.split : [] }
    end
  end
end
