# Calls Java, is called back by it, and subclasses it.
# calls: Java::JavaUtil::HashMap#put 5
# calls: Java::JavaUtil::TreeMap#put 2
# calls: Java::JavaUtil::TreeMap#initialize 1
# calls: Java::JavaUtil::HashMap#isEmpty 2
# calls: Java::JavaLang::Math.floorMod 4
# calls: Java::JavaUtil::ArrayList#add 3
# calls: Shelf#add 3
# calls: TallShelf#add 2
# calls: Clerk#compare 1
# calls: Clerk#call 6
class Shelf < java.util.ArrayList
  def self.new(*) = super.tap { puts "made" }

  def initialize(room)
    super(room * 2)
    @room = room
  end

  def add(item) = super([item, @room].inspect)
end

class TallShelf < Shelf
  def add(item) = super(item + 1)
end

class Clerk
  include java.util.Comparator
  include java.util.concurrent.Callable

  def compare(left, right) = right <=> left
  def call = 7
end

hash, tree = java.util.HashMap.new, java.util.TreeMap.new
5.times { hash.put(_1, 1) }
2.times { tree.put(_1, 1) }
p hash.isEmpty, hash.is_empty, Array.new(4) { java.lang.Math.floor_mod(-_1, 3) }

low, tall = Shelf.new(1), TallShelf.new(2)
low.add(1)
2.times { tall.add(_1) }
puts low.to_string, tall.to_string

pair = [1, 2].to_java
java.util.Arrays.sort(pair, Clerk.new)
pool = java.util.concurrent.Executors.new_fixed_thread_pool(2)
p pair.to_a, pool.invoke_all(Array.new(6) { Clerk.new }).map(&:get)
pool.shutdown

begin
  java.lang.Integer.parse_int("x")
rescue java.lang.NumberFormatException => e
  puts e.message, e.backtrace.grep(/rbsight\.|Traced/)
end
