# frozen_string_literal: true

# Two methods, one after the other, for `rake bench:diff`. Object#tokenize takes about 60% of the time.
#
#   pair.rb THOUSANDS EXTRA_PERCENT
def tokenize(times)
  sum = index = 0
  sum += index while (index += 1) < times
  sum
end

def checksum(times)
  sum = index = 0
  sum -= index while (index += 1) < times
  sum
end

work = Integer(ARGV.fetch(0)) * 1000
tokenize(work * (100 + Integer(ARGV.fetch(1))) / 100)
checksum(work * 2 / 3)
