# What the manual's Ruby examples take for granted.
require "rbsight"

Order = Struct.new(:price, :quantity) { def amount = price * quantity }

def work = Array.new(1000) { _1.to_s }.sort
def order = Order.new(1, 2)
def orders = [order, order]
def bill(order) = order.amount

# As in config.ru and config/puma.rb.
def use(middleware, **options, &block)
  middleware.new(->(_) { [200, {}, []] }, **options, &block).call("REQUEST_METHOD" => "GET", "PATH_INFO" => "/users/1")
end

def pidfile(_path) = nil
