# frozen_string_literal: true

# The program that docs/call-sites.md profiles. With the argument "fixed" it applies the remedy.
Order = Struct.new(:price, :quantity)

# What an order needs in order to be billed.
module Billable
  def amount = price * quantity
  def line = "#{quantity} x #{price} = #{amount}"
end

# The remedy: one class, made once.
BillableOrder = Class.new(Order) { include Billable }

def bill(price, quantity) = Order.new(price, quantity).extend(Billable).line
def bill_fixed(price, quantity) = BillableOrder.new(price, quantity).line

start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
if ARGV.first == "fixed"
  200_000.times { bill_fixed(_1, 3) }
else
  200_000.times { bill(_1, 3) }
end
puts "#{((Process.clock_gettime(Process::CLOCK_MONOTONIC) - start) * 1000).round} ms"
