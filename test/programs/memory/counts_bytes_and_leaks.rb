# Counts, bytes and what is left at the end each point to another method.
# mode: memory
# allocations: Mill#grind 60000 1
# bytes: Mill#fill_sacks 80000000 1
# retained_bytes: Mill#fill_sacks 0 0
# retained_bytes: Mill#stock 6000000 1
# retained_bytes: Mill#lend 3000000 1
class Mill
  STORE = {}

  def grind = 60_000.times { Object.new }
  def fill_sacks = 40.times { "f" * 2_000_000 }
  def stock = 3.times { |shelf| STORE[shelf] = Array.new(250_000, 0) }
  def lend = "l" * 3_000_000
end

mill = Mill.new
mill.grind
mill.fill_sacks
mill.stock
loan = mill.lend
puts loan.size
