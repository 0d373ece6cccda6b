# frozen_string_literal: true

# Counts calls by path in the plainest way: a TracePoint, and an array of names for each fiber.
class NaiveCounter
  def self.count(c_calls:, &block) = new.count(c_calls ? %i[call return c_call c_return] : %i[call return], &block)

  def initialize
    @counts = Hash.new(0)
    @stacks = { Fiber.current => ["(profiled block)"] }
  end

  def count(events)
    trace = TracePoint.new(*events) { note(_1) }
    starts = TracePoint.new(:thread_begin) { @stacks[Fiber.current] = ["(thread)"] }
    starts.enable
    trace.enable
    yield
    trace.disable
    starts.disable
    # From 3.3 such builtins run as C, and fire only some of their events unless C calls are traced.
    inlined = RUBY_VERSION >= "3.3" && !events.include?(:c_call)
    @counts.reject { |path, _| path.include?("TracePoint#") || (inlined && path.end_with?("#zero?")) }
  end

  private

  def note(event)
    stack = @stacks[Fiber.current] ||= ["(fiber)"]
    if %i[call c_call].include?(event.event)
      @counts[stack.push(name_of(event)).join(" > ")] += 1
    elsif stack.size > 1
      stack.pop
    end
  end

  def name_of(event)
    owner = event.defined_class
    owner.singleton_class? ? "#{owner.inspect[/:(.*)>/, 1]}.#{event.method_id}" : "#{owner}##{event.method_id}"
  end
end
