# Prints all that a program can learn about its own code. With an argument, part of it is recorded with calls: true.
require "coverage"
require "digest"
require "rbsight"

ISeq = RubyVM::InstructionSequence
SOURCE = <<~'RUBY'
  class Subject
    LIMIT = 3
    def plain(number) = number + LIMIT

    def optional(one,
                 two = plain(one),
                 three = (raise ArgumentError if one.nil?; "three"), key: plain(two))
      if one.even?
        [one, two, three, key]
      else
        case one when 1 then :one when 3, 5 then :some else /#{three}/o.source end
      end
    end

    def guarded(tries = 0)
      tries += 1
      Integer("x") if tries < LIMIT
      [1, 2].each { break _1 }
    rescue ArgumentError
      retry
    ensure
      @left = true
    end

    def spins(count)
      count -= 1 while count > 0
    end

    def broken(list)
      list.first.missing(list.size)
    end

    def where = caller_locations(0, 1)
    define_method(:defined) { |times = 1| (times -= 1).positive? ? redo : __LINE__ }
  end
RUBY

def exercise
  subject = Subject.new
  Array.new(40) { |i| [subject.optional(i), subject.optional(i, 2, key: 1), subject.guarded, subject.spins(3), subject.defined(2)] }
end

def failures
  [-> { Subject.new.broken([1]) }, -> { Subject.new.plain }, -> { Subject.new.optional(nil, 1) }].map do |attempt|
    attempt.call
  rescue StandardError => e
    e
  end
end

def describe(errors, places)
  errors.each do |error|
    p error.backtrace.grep(/subject/), error.respond_to?(:detailed_message) ? error.detailed_message : error.message
  end
  p places.map(&:lineno)
end

def events
  seen = []
  trace = TracePoint.new(:call, :return, :line, :b_call, :b_return) { seen << [_1.event, _1.lineno] if _1.path.end_with?("subject.rb") }
  trace.enable { exercise }
  seen
end

def bytecode
  methods = %i[plain optional guarded defined].map { Subject.instance_method(_1) }
  compiled = ISeq.compile(SOURCE.sub("Subject", "Other"), "other.rb").tap(&:eval)
  texts = methods.map { ISeq.of(_1).disasm + ISeq.disasm(_1.bind(Subject.new)) + ISeq.of(_1).to_a.inspect }
  [*texts, compiled.to_a.inspect, ISeq.load_from_binary(compiled.to_binary).disasm].map { _1.gsub(/0x\h+/, "") }
end

# Methods come in the order of their addresses.
def coverage = Coverage.peek_result.fetch(File.expand_path("subject.rb")).then { _1.merge(methods: _1[:methods].map(&:inspect).sort) }
def show(value) = puts(Digest::SHA256.hexdigest(value.inspect))

File.write("subject.rb", SOURCE)
Coverage.start(lines: true, branches: true, methods: true) if ENV["COVERAGE"]
load "./subject.rb"
show exercise
earlier = [failures, Subject.new.where]
Rbsight.start(calls: true) if ARGV[0]
describe(*earlier)
show exercise
GC.respond_to?(:compact) && GC.compact
during = [failures, Subject.new.where]
describe(failures, Subject.new.where)
ENV["COVERAGE"] ? show(coverage) : show(bytecode)
show exercise
show events if ENV["EVENTS"]
Rbsight.stop.save("profile.rbsight") if ARGV[0]
describe(*during)
show exercise
show events
ENV["COVERAGE"] ? show(coverage) : show(bytecode)
