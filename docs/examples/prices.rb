# frozen_string_literal: true

# Gives each item's share of the cart's total.
class Cart
  def initialize(prices) = @prices = prices
  def with_tax(price) = price * 1.2
  def total = @prices.sum { with_tax(_1) }

  def shares
    @prices.map { with_tax(_1) / total }
  end
end

Cart.new((1..2000).to_a).shares
