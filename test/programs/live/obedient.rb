# Evaluates each line of stdin, and prints its value.
require_relative "../sample/spin"

def first_job = spin
def second_job = spin
def counted = nil
def allocate = Array.new(10) { "x" * 100_000 }

# A child that is inside the block by the time that this returns.
def worker
  started, starting = IO.pipe
  pid = fork { starting.close || yield }
  starting.close
  started.read
  started.close
  pid
end

$stdout.sync = true
puts "ready"
scope = binding
while (line = $stdin.gets)
  p scope.eval(line)
end
