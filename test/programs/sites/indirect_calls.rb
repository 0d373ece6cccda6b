# Calls whose target is not the method that the source names, or that pass through C.
# mode: sites
GC.disable
module Loud
  refine(String) { def shout = upcase }
end
using Loud

class Pattern
  def ===(_) = false
end

class Thing
  attr_accessor :size

  def initialize = @size = 1
  def plain(*, **) = 1
  alias other plain
  define_method(:made) { 1 }
  def +(_) = self
  def [](_) = 1
  def forward(...) = plain(...) # site: plain calls=100 misses=1 kind=variadic
  def to_s = super # site: to_s calls=100 kind=zsuper state=monomorphic
  def frozen? = super() # site: frozen? calls=100 kind=super state=monomorphic
  def each = yield
end

thing = Thing.new
things = [thing, thing]
pattern = Pattern.new
options = { a: 1 }
bound = thing.method(:plain)
100.times do |i|
  thing.other # site: other calls=100 misses=1 state=monomorphic
  thing.made # site: made calls=100 misses=1
  thing.size # site: size calls=100 state=monomorphic
  thing.size = i # site: size= calls=100 misses=1
  thing&.plain # site: plain calls=100 misses=1
  thing.plain(a: 1) # site: plain calls=100 misses=1
  thing.plain(**options) # site: plain calls=100 misses=1 kind=variadic
  thing.__send__(:plain) # site: __send__ calls=100 misses=1 kind=send
  thing.public_send(:plain) # site: public_send calls=100 misses=1 kind=send called_from_c=false
  thing.public_send(:plain) # site: plain calls=100 called_from_c=true
  things.each(&:plain) # site: plain calls=200 called_from_c=true
  bound.call # site: plain calls=100 called_from_c=true
  Thing.new # site: initialize calls=100 state=monomorphic
  Thing.new # site: new calls=100 called_from_c=false
  "a".shout # site: shout calls=100 state=monomorphic
  thing + 1 # site: + calls=100 kind=operator
  thing[1] # site: [] calls=100 kind=operator
  _ = i * 2 # site: * calls=100 kind=operator
  thing.kind_of?(Thing) # site: kind_of? calls=100 kind=kind_of
  thing.each { 1 } # site: each calls=100 misses=1
  thing.forward(1)
  thing.to_s
  thing.frozen?
  case thing
  when pattern then 1 # site: === calls=100 state=monomorphic
  when Thing then 2 # site: === calls=100 state=monomorphic
  end
end
