# Prints what JRuby tells of methods, which must not change when they are wrapped.
# calls: Lens#plain 3
# calls: Lens#made 2
# calls: Lens#size 1
# calls: Lens#size= 1
# calls: Lens#keywords 2
# calls: Lens#method_missing 3
# calls: Integer#^ 20000
# calls: Tripod.stand 1
# calls: main.include 1
# calls: #<refinement:Lens@Filter>#tint 1
# calls: #<Lens>.own 1
# calls: Camera#early 1
# calls: (anonymous class)#nameless 2
# calls: Lens#café 1
# calls: Lens#猫 1
module Tripod
  def stand = 1
  module_function :stand
end

class Lens
  attr_accessor :size

  def plain(first = 1, *rest, key: 2, &block) = __method__
  alias other plain
  define_method(:made) { |a, b = 2| a + b }
  def keywords(key:) = key
  ruby2_keywords def forward(*arguments) = keywords(*arguments)
  def hidden = 1
  def guarded = 1
  protected :guarded
  def method_missing(name, *) = name == :ghost ? 1 : super
  def respond_to_missing?(name, all) = name == :ghost
  def trace = caller(0, 2)
  def fail = Integer("x")
  ["caf\u00E9".encode("ISO-8859-1"), "\u732B".encode("Shift_JIS")].each { |name| define_method(name) { 1 } }
end

class Zoom < Lens
  private :hidden
  define_method(:copied, Lens.instance_method(:keywords))
end

class String
  alias swap sub
end

lens = Lens.new
%i[plain other made size hidden puts then].each do |name|
  method = Zoom.new.method(name)
  p [method.owner, method.name, method.original_name, method.arity, method.parameters, method.source_location,
     method.unbind.inspect, method.to_proc.arity, method.super_method, lens.method(name) == lens.method(name)]
end
p lens.plain, lens.other, lens.method(:plain).call, lens.made(1), [1].map(&lens.method(:made)), lens.size = 2, lens.size
p lens.forward(key: 1), lens.keywords(key: 2), lens.ghost, lens.respond_to?(:ghost), [lens].flatten.size, Tripod.stand
p "abc".swap(/(b)/) { $1.upcase }, $~, binding.local_variables.include?(:lens), lens.trace
p [0.1].cycle.first(10).sum, Complex(0, 0) + Complex(-0.0, -0.0), [3, 1, 2].minmax, defined?(Rbsight), $?
[-> { Zoom.new.hidden }, -> { lens.guarded }, -> { lens.fail }, -> { lens.method(:hidden).call(1) }].each do |attempt|
  attempt.call
rescue NameError, ArgumentError => e
  p e.class, e.backtrace.first(3)
end

def lens.own = 1
late = Class.new { def early = 1 }
p lens.own, late.new.early, Array.new(2) { Class.new { def nameless = 1 }.new.nameless }
Camera = late
p Lens.instance_methods(false).reject { _1.name.ascii_only? }.map { lens.send(_1) }
p 20_000.times.sum { _1 ^ 1 }

module Filter
  refine(Lens) { def tint = 1 }
end
using Filter
p lens.tint
include Tripod
