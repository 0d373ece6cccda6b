# frozen_string_literal: true

# Counts calls by path in the plainest way: a TracePoint, and an array of names for each fiber.
class NaiveCounter
  RUBY_EVENTS = %i[call return b_call b_return].freeze

  def self.count(c_calls:, &block) = new.count(c_calls ? [*RUBY_EVENTS, :c_call, :c_return] : RUBY_EVENTS, &block)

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
    if %i[call c_call b_call].include?(event.event)
      name = frame_name(event)
      stack.push(name)
      @counts[stack.compact.join(" > ")] += 1 if name
    elsif stack.size > 1
      stack.pop
    end
    @last = event.event == :call && event.defined_class.instance_method(event.method_id)
  end

  # The body of define_method is its method, and no block besides.
  def frame_name(event)
    return name_of(event) unless event.event == :b_call
    return if @last && RubyVM::InstructionSequence.of(@last).label.start_with?("block ")

    "block in #{event.method_id ? name_of(event) : "<main>"}"
  end

  def name_of(event)
    owner = event.defined_class
    owner.singleton_class? ? "#{owner.inspect[/:(.*)>/, 1]}.#{event.method_id}" : "#{owner}##{event.method_id}"
  end
end
