# frozen_string_literal: true

# The throughput that sampling costs the test suite's Rails app under Puma. All the servers are up at once and take
# short turns, so that the machine's drift cancels out; the others are stopped, as an idle sampler still ticks.
# A second plain server shows how fine a difference the run can tell.

require_relative "../test/web/shop"
require_relative "lib/support"

TURNS = Integer(ENV.fetch("TURNS", "20"))
TURN_SECONDS = 0.1
WARM_UP_REQUESTS = 400
CONNECTIONS = 4
PATHS = { "/users/1" => "1 query, JSON", "/users" => "11 queries, 11 views" }.freeze
RECORD = [*Workspace::RBSIGHT, "record", "-q"].freeze
CONTENDERS = { "plain" => [], "plain again" => [], "sampled" => [*RECORD, "--"],
               "--no-integrations" => [*RECORD, "--no-integrations", "--"],
               "--interval 10ms" => [*RECORD, "--interval", "10ms", "--"] }.freeze

def now = Process.clock_gettime(Process::CLOCK_MONOTONIC)
def median(values) = values.sort[values.size / 2]

# Net::HTTP would take as much of the machine as the server does.
def get(socket, path)
  socket.write("GET #{path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
  head = socket.gets("\r\n\r\n")
  abort "A request failed: #{head.inspect}" unless head&.start_with?("HTTP/1.1 200")
  socket.read(Integer(head[/^content-length: (\d+)/i, 1]))
end

def requests_until(deadline, port, path)
  TCPSocket.open("127.0.0.1", port) { |socket| (1..).find { get(socket, path) && now >= deadline } }
end

# [requests, seconds]
def turn(shop, path)
  Process.kill(:CONT, -shop.pid)
  started = now
  clients = Array.new(CONNECTIONS) { Thread.new { requests_until(started + TURN_SECONDS, shop.port, path) } }
  [clients.sum(&:value), now - started]
ensure
  Process.kill(:STOP, -shop.pid)
end

def warm_up(shop, path)
  served = 0
  served += turn(shop, path).first while served < WARM_UP_REQUESTS
end

def with_servers(names, shops = {}, &)
  return yield(shops) if names.empty?

  Workspace.open do |workspace|
    shop = Shop.new(workspace)
    shop.serve("-t", "3:3", prefix: CONTENDERS.fetch(names.first), env: { "SHOP_YJIT" => "1" }) do
      PATHS.each_key { warm_up(shop, _1) }
      with_servers(names.drop(1), shops.merge(names.first => shop), &)
      Process.kill(:CONT, -shop.pid)
    end
  end
end

def rate(turns) = turns.sum(&:first) / turns.sum(&:last)
def ratios(rounds, name) = rounds.map { rate([_1[name]]) / rate([_1["plain"]]) }

# The median leaves out what is rare, such as checkpoints and major GCs; the totals have that, and more noise.
def cell(rounds, name)
  whole = rate(rounds.map { _1[name] })
  return format("%.0f a second", whole) if name == "plain"

  format("%.3f (%.3f)", median(ratios(rounds, name)), whole / rate(rounds.map { _1["plain"] }))
end

# Two processes of one program differ by their layout in memory, so each run has fresh ones.
rounds = PATHS.transform_values { [] }
Bench.runs.times do
  with_servers(CONTENDERS.keys.shuffle) do |shops|
    rounds.each do |path, all|
      TURNS.times { all << shops.to_a.shuffle.to_h.transform_values { |shop| turn(shop, path) } }
    end
  end
end

puts Bench.machine.sub(/best of.*/, "median of #{Bench.runs * TURNS} paired turns (ratio of the totals)"), ""
Bench.print_table(["Throughput over plain", *PATHS.values],
                  CONTENDERS.keys.map { |name| [name, *rounds.values.map { cell(_1, name) }] })
rounds.each { |path, all| Bench.print_target("Throughput lost on #{path}", 1 - median(ratios(all, "sampled")), 0.03) }
