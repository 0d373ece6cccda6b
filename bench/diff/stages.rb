# frozen_string_literal: true

# Five methods that do different kinds of work, for `rake bench:diff`. Object#tokenize takes about 35% of the time.
#
#   stages.rb ROUNDS EXTRA_PERCENT
#
# With one round each method runs once, after the other; with many they take turns. Object#tokenize does
# EXTRA_PERCENT more work.
TEXT = ("lorem ipsum dolor 12345 sit amet, " * 20).freeze
ROUNDS = Integer(ARGV.fetch(0))
WORK = 2400 / ROUNDS

def tokenize(times) = times.times { TEXT.scan(/\w+/) + TEXT.scan(/\S+/) }

def checksum(times)
  sum = index = 0
  sum = ((sum * 31) + index) & 0xFFFF while (index += 1) < times * 2500
  sum
end

def tally(times) = times.times { (1..500).each_with_object(Hash.new(0)) { |n, counts| counts[n % 97] += 1 } }
def arrange(times) = times.times { |seed| Array.new(400) { ((_1 * 7919) + seed) % 1009 }.minmax }
def render(times) = times.times { 150.times.map { "<td>#{_1}</td>" }.join }

ROUNDS.times do
  checksum(WORK)
  tally(WORK)
  tokenize(WORK * (100 + Integer(ARGV.fetch(1, 0))) / 100)
  arrange(WORK)
  render(WORK)
end
