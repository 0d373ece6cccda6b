# frozen_string_literal: true

# The body of a class whose #main makes the same tangle of calls on every run. Each method takes the depth
# that is left, which bounds the recursion.
class RandomProgram
  METHODS = 6
  DEPTH = 4
  LEAVES = ["n.to_s", "[n, 1].max", "value", "n.zero?", "Object.new", "no_such_method", "Integer('x')",
            "raise(ArgumentError)", "throw(:out)", "(return)", "(Fiber.yield if Thread.current[:yields])"].freeze
  WRAPPERS = [
    "2.times { %s }", "[1, 2].each { %s }", "{ a: 1 }.each_pair { %s }", "[1].map { %s; break }", "tap { %s }",
    "twice { %s }", "-> { %s }.call", "loop { %s; break }", "instance_eval { %s }", "catch(:out) { %s }",
    "begin; %s; rescue ArgumentError; %s; end", "begin; %s; ensure; %s; end", "(%s; %s)",
    "tries = 0; begin; %s; rescue ArgumentError; retry if (tries += 1) < 2; end",
    "Thread.new { guarded { %s } }.join",
    "Fiber.new { Thread.current[:yields] = true; guarded { %s } }.then { |f| f.resume; %s; f.resume if f.alive? }",
    "Enumerator.new { |y| guarded { %s }; y << 1 }.next"
  ].freeze

  def initialize(seed)
    @random = Random.new(seed)
  end

  def source = <<~RUBY
    attr_reader :value

    def twice = (yield; yield)
    def method_missing(_name) = nil
    def main = (#{Array.new(METHODS) { "guarded { m#{_1}(#{DEPTH}) }" }.join("; ")})

    def guarded(&block)
      catch(:out, &block)
    rescue ArgumentError, LocalJumpError
      nil
    end

    #{Array.new(METHODS) { definition("m#{_1}") }.join("\n")}
  RUBY

  private

  def pick(choices) = choices.sample(random: @random)

  def definition(name)
    body = "return if n < 1; #{Array.new(3) { statement(2) }.join("; ")}"
    @random.rand(3).zero? ? "define_method(:#{name}) { |n| #{body} }" : "def #{name}(n); #{body}; end"
  end

  # A `return` in a new thread or fiber has no method to return from.
  def statement(nesting, leaves = LEAVES)
    roll = @random.rand(10)
    return pick(leaves) if roll < 2
    return format(pick(["m%d(n - 1)", "send(:m%d, n - 1)"]), @random.rand(METHODS)) if roll < 4 || nesting.zero?

    wrapper = pick(WRAPPERS)
    leaves -= ["(return)"] if wrapper.include?(".new")
    wrapper.gsub("%s") { statement(nesting - 1, leaves) }
  end
end
