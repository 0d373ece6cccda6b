# Calls that are over sooner than a stack can be copied. Each leaf has one caller.
def left_leaf(number) = number + 1
def right_leaf(number) = number + 2
def left(number) = left_leaf(number) + left_leaf(number)
def right(number) = right_leaf(number) + right_leaf(number)

puts "ready"
$stdout.flush
def work
  count = 0
  count = (left(count) + right(count)) & 0xFF while count
end
work
