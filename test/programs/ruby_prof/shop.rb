# What the scripts beside this file profile, and how they show a result without its times.
require "ruby-prof"

module Taxes
  def tax = 2
  def self.rate = 3
end

class Cart
  include Taxes
  attr_reader :items

  def self.build
    new
  end

  def initialize
    @items = [1, 2, 3]
  end

  def countdown(n)
    n < 1 ? price : countdown(n - 1)
  end

  def ping(n) = n < 1 ? 0 : pong(n - 1)
  def pong(n) = ping(n)
  def price = tax
  def refuse = raise(ArgumentError, "no")
  define_method(:defined) { price }

  def checkout
    countdown(2)
    ping(2)
    items.each { price }
    3.times { defined }
    Taxes.rate
  end

  def in_threads
    Array.new(2) { Thread.new { price } }.each(&:join)
  end
end

CART = Cart.build
def CART.gift = 1

def show(result)
  result.threads.each do |thread|
    RubyProf::CallTreeVisitor.new(thread.call_tree).visit do |node, event|
      next unless event == :enter

      place = "#{File.basename(node.source_file.to_s)}:#{node.line}" if node.parent
      puts "#{"  " * node.depth}#{node.target.full_name} #{node.called} #{place}"
    end
    thread.methods.sort_by(&:full_name).each do |method|
      trees = method.call_trees
      p [method.full_name, method.klass_name, method.method_name, method.klass_flags, method.called, method.recursive?,
         trees.min_depth, trees.call_trees.size, trees.callers.map { [_1.parent.target.full_name, _1.called] }.sort,
         trees.callees.map { [_1.target.full_name, _1.called] }.sort]
    end
  end
end
