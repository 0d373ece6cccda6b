# Objects of many types die, some of them half made, and others are still there at the end. All get measured.
# mode: memory
$VERBOSE = nil
%w[continuation date monitor ripper set stringio strscan].each { require _1 }

def attempt
  yield
rescue StandardError, SyntaxError => e
  e
end

def whole(n)
  code = RubyVM::InstructionSequence.compile("def made#{n}(a, b: 1) = [a].map { _1 + b }")
  [code, RubyVM::InstructionSequence.load_from_binary(code.to_binary), binding, proc { n }, method(:p).unbind,
   callcc { _1 }, Fiber.new { Fiber.yield }.tap(&:resume), [n].each.tap(&:next), (1..).lazy.map { _1 },
   Thread.new { n }.join, Queue.new([n]), Mutex.new, Monitor.new, ObjectSpace::WeakMap.new.tap { _1[_1] = n },
   Class.new(Struct.new(:a)) { include Comparable }.new(n), Module.new { refine(String) { def made = 1 } },
   Object.new.extend(Comparable).tap(&:object_id), (+"ivar").tap { _1.instance_variable_set(:@n, n) }, :"made#{n}",
   /a#{n}/.match("a#{n}"), 2**(100 + n), n * 1e300, Rational(n, 7), Complex(n, 1), Random.new(n), Time.now, Set[n],
   Date.new(2000), StringIO.new, StringScanner.new("a"), Ripper.new("1"), IO.pipe.each(&:close), caller_locations,
   Encoding::Converter.new("UTF-8", "UTF-16LE"), TracePoint.new { n }, Marshal.load(Marshal.dump([n, "a"]))]
end

def half_made
  [-> { Regexp.new("(") }, -> { eval("class Bad; yield; end") }, -> { eval("def (") }, -> { File.new("/missing/file") },
   -> { Fiber.new }, -> { Thread.new }, -> { Marshal.load("\x04\b[\ai\x06") }, -> { Time.new(2000, 13) },
   -> { Dir.new("/missing") }, -> { Enumerator.new }, -> { Class.new(Class) }].map { attempt(&_1) } +
    [Regexp, File, Fiber, Time, Dir, Enumerator, Class, Module, Random, Queue, StringIO, StringScanner, Ripper, Date]
    .map { |kind| attempt { kind.allocate } }
end

KEPT = Array.new(20) do |n|
  GC.start(full_mark: n.even?)
  [whole(n), half_made]
end.last(3)
puts KEPT.size
