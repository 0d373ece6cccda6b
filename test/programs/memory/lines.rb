# frozen_string_literal: false
# Each marked line makes that many objects in a round, by another instruction of the VM.
Point = Struct.new(:x, :y)

def gather(*rest) = rest
def keep(*) = nil

def round(n, text)
  a = "literal" # makes: 1
  b = [] # makes: 1
  c = [1, 2] # makes: 1
  d = { one: 1 } # makes: 1
  e = { n => n } # makes: 1
  f = text + text # makes: 1
  g = Point.new(n, n) # makes: 1
  h = (n..n) # makes: 1
  i = n.to_s # makes: 1
  [ # makes: 1
    "first", # makes: 1
    [n], # makes: 1
    { n => a }, # makes: 1
    b, c, d, e, f, g, h, i,
    gather(n, n), # makes: 1
    n
  ]
end

def last_expression(text)
  "#{text}#{text}" # makes: 1
end

def clause(error)
  raise error
rescue IOError
  Object.new # makes: 1
end

ROUNDS = 500
error = IOError.new.tap { _1.set_backtrace([]) }
ROUNDS.times do |n|
  round(n, "text")
  last_expression("text")
  clause(error)
end
