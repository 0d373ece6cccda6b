# The program of the manual's examples: it has the methods and labels that they name.
class Parser
  def parse(text) = scan(text).map(&:to_sym)
  def scan(text) = text.split
  def unused = scan("")
end

Order = Struct.new(:quantity) { def price = 3 }

def cpu_seconds = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)

def work
  deadline = cpu_seconds + 0.05
  kept = []
  kept << Parser.new.parse("a b c " * 500).size.to_s << Order.new(2).price until cpu_seconds > deadline
  kept
end

KEPT = Rbsight.label(job: "import") { work } if defined?(Rbsight)
