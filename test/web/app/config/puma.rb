# frozen_string_literal: true

require "puma/server"

# Puma 8.0.2 can hang as it stops, profiled or not: one thread closes this pipe while a signal handler writes to it.
# A write that keeps the GVL cannot be caught in the middle.
Puma::Server.prepend(Module.new do
  def notify_safely(message) = @notify&.then { _1.write_nonblock(message) unless _1.closed? }
end)
