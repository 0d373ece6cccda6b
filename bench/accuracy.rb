# frozen_string_literal: true

# How true a trace's times are. Each method below makes one kind of call, and is paired with one that makes hardly any.
# Its share of the pair is timed plainly, and then read from a trace of the same code.
require "json"
require "stringio"
require_relative "../lib/rbsight"
require_relative "lib/support"

# The methods that are compared.
class Kinds
  NAMES = %i[operators ruby_calls c_calls attributes builtins blocks recursion mixed].freeze
  BIG = 7**60_000
  NUMBERS = (1..50_000).to_a.freeze

  attr_reader :left, :right

  def quiet = 6.times { BIG * BIG }
  def step(count) = count + 1
  def leaf = nil
  def twig = nil
  def fib(number) = number < 2 ? number : fib(number - 1) + fib(number - 2)

  def operators
    count = 0
    count = step(count) while count < 50_000
  end

  def ruby_calls = 12_000.times { leaf || twig || leaf || twig }
  def c_calls = 15_000.times { NUMBERS.frozen? && NUMBERS.itself.fetch(1) }
  def attributes = 20_000.times { left || right || left }
  def builtins = 20_000.times { _1.abs.zero? || _1.class }
  def blocks = NUMBERS.each { @last = _1 }
  def recursion = fib(22)
  def mixed = (1..5000).map { [_1.to_s, _1] }.select { |text, number| number.even? && !text.empty? }.to_h

  # Seconds of the CPU by name, which a busy machine changes least.
  def run(rounds = 20)
    ([:quiet, *NAMES] * rounds).each_with_object(Hash.new(0.0)) do |name, spent|
      start = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
      public_send(name)
      spent[name] += Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) - start
    end
  end
end

def totals(profile, **options)
  functions = JSON.parse(profile.report(:json, StringIO.new(+""), **options).string).fetch("functions")
  functions.to_h { [_1["name"].delete_prefix("Kinds#").to_sym, _1["total_ns"]] }
end

Kinds.new.run(5) # the heap grows
plain = Kinds.new.run
profile = Rbsight.profile(mode: :trace) { Kinds.new.run }
shares = [plain, totals(profile), totals(profile, raw_times: true)].map do |spent|
  Kinds::NAMES.map { 100.0 * spent[_1] / (spent[_1] + spent[:quiet]) }
end
puts "### True times", ""
rows = %w[untraced corrected raw].zip(shares).map { |name, row| [name, *row.map { format("%.0f%%", _1) }] }
Bench.print_table(["Share beside a quiet method", *Kinds::NAMES.map(&:name)], rows)
errors = shares[0].zip(shares[1]).map { |truth, told| (truth - told).abs }
Bench.print_target("largest error, in points", errors.max, 5)
