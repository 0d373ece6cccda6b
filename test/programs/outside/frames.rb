# A thread asleep under each kind of frame. Leaves Ruby's own backtraces in backtraces.dump, and prints "ready".
module Shop
  module Taxed
    def total = super
  end

  class Order
    prepend Taxed
    attr_reader :block

    def self.build(&block) = new(&block).total
    def initialize(&block) = @block = block
    def total = [1].each { [2].map { block.call } }
    def original = sleep
    alias renamed original
    define_method(:defined) { 1.then { sleep } }
    def method_missing(*) = sleep
    def matched = "a" =~ /a/ && 1.times { sleep }

    def rescued
      raise "on purpose"
    rescue RuntimeError
      sleep
    end

    # Long enough for each part of the index of lines.
    class_eval(<<~RUBY, __FILE__, 1000)
      def long(stop)
        #{Array.new(400) { "sleep if stop == #{_1}" }.join("\n")}
      end
    RUBY
  end
end

def deep(depth) = depth.zero? ? sleep : deep(depth - 1)
def self.only_main = sleep
def größe = sleep

order = Shop::Order.new
def order.alone = sleep
nameless = Class.new { def run = sleep }
nameless.const_set(:Inner, Class.new { def run = sleep })
CASES = {
  "blocks" => -> { Shop::Order.build { sleep } }, "alias" => -> { order.renamed }, "defined" => -> { order.defined },
  "missing" => -> { order.absent }, "svar" => -> { order.matched }, "rescue" => -> { order.rescued },
  "singleton" => -> { order.alone }, "main object" => -> { only_main }, "unicode" => -> { größe },
  "anonymous" => -> { nameless.new.run }, "under anonymous" => -> { nameless::Inner.new.run },
  "eval" => -> { order.instance_eval("sleep", "template.erb", 7) }, "deep" => -> { deep(2000) },
  "class body" => -> { eval("class Shop::Slow; sleep; end", nil, "slow.rb") },
  "C block" => -> { [1].each_with_index { sleep } }, "fiber" => -> { Fiber.new { deep(1) }.resume },
  **[0, 3, 9, 60, 399].to_h { |stop| ["line #{stop}", -> { order.long(stop) }] }
}.freeze
threads = CASES.map { |name, work| Thread.new { work.call }.tap { _1.name = name } }
Thread.pass until threads.all?(&:stop?)
GC.compact
lines = threads.to_h { |thread| [thread.name, thread.backtrace_locations.map { [_1.base_label, _1.path, _1.lineno] }] }
File.binwrite("backtraces.dump", Marshal.dump(lines))
puts "ready"
$stdout.flush
$stdin.read
