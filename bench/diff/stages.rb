# frozen_string_literal: true

# Five methods that do different kinds of work, for `rake bench:diff`. Object#tokenize takes about 40% of the time.
#
#   stages.rb ROUNDS EXTRA_PERCENT [waiting|sorting]
#
# With one round each method runs once, after the other; with many they take turns. Object#tokenize does
# EXTRA_PERCENT more work. "waiting" adds a sleep to each round, and a thread that works too. "sorting" adds
# Array#sort, which on some machines takes twice as long in one process as in the next.
TEXT = ("lorem ipsum dolor 12345 sit amet, " * 20).freeze
ROUNDS = Integer(ARGV.fetch(0, 200))
WORK = 8000 / ROUNDS
ARRANGE = ARGV[2] == "sorting" ? :sort : :minmax

def tokenize(times) = times.times { TEXT.scan(/\w+/) + TEXT.scan(/\S+/) }

def checksum(times)
  sum = index = 0
  sum = ((sum * 31) + index) & 0xFFFF while (index += 1) < times * 2500
  sum
end

def tally(times) = times.times { (1..500).each_with_object(Hash.new(0)) { |n, counts| counts[n % 97] += 1 } }
def arrange(times) = times.times { |seed| Array.new(400) { ((_1 * 7919) + seed) % 1009 }.public_send(ARRANGE) }
def render(times) = times.times { 150.times.map { "<td>#{_1}</td>" }.join }

waiting = ARGV[2] == "waiting"
helper = Thread.new { checksum(4000) } if waiting
ROUNDS.times do
  checksum(WORK)
  tally(WORK)
  tokenize(WORK * (100 + Integer(ARGV.fetch(1, 0))) / 100)
  arrange(WORK)
  render(WORK)
  sleep 0.3 / ROUNDS if waiting
end
helper&.join
