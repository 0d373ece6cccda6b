# frozen_string_literal: true

# What the samplers cost once they run, on one core: steady.rb rails|WORKLOAD [IDLE_THREADS]
require "socket"
require "tmpdir"
require_relative "lib/turns"
require_relative "../lib/rbsight"
%w[stackprof vernier ruby-prof].each { require _1 }

ROUNDS = Integer(ENV.fetch("TURNS", "50"))
SUBJECT, IDLE_THREADS = ARGV
PEERS = { "stackprof" => -> { StackProf.start(mode: :wall, raw: true) },
          "stackprof, CPU timer" => -> { StackProf.start(mode: :cpu, raw: true) },
          "vernier" => -> { Vernier.start_profile } }.freeze
FINE = { "rbsight --interval 100us" => -> { Rbsight.start(interval: "100us") },
         "vernier, 100 µs" => -> { Vernier.start_profile(interval: 100) } }.freeze

# ruby-prof crashes if its profile is collected while it runs.
RUBY_PROF = RubyProf::Profile.new
COUNTERS = { "rbsight --calls" => -> { Rbsight.start(calls: true) }, "ruby-prof" => lambda {
  RUBY_PROF.start
} }.freeze

# The counters take their turns apart from the samplers: vernier aborts if it is stopped for as long as ruby-prof's.
def each_round_of(samplers)
  [samplers, COUNTERS].each do |all|
    chosen = all.select { |name, _| name.match?(ENV.fetch("CONTENDERS", "")) }
    yield({ "plain" => -> {}, "plain again" => -> {}, **chosen }) if chosen.any?
  end
end

def print_ratios(title, quartiles)
  rows = quartiles.map { |name, three| [name, *three.map { format("%.3f", _1) }] }
  Bench.print_table(["#{title}#{", YJIT" if RubyVM::YJIT.enabled?}", "lower quartile", "median", "upper"], rows)
end

def measure_workload
  require_relative "workloads/#{SUBJECT}"
  3.times { workload }
  own = { "rbsight" => -> { Rbsight.start }, "rbsight --native" => -> { Rbsight.start(native: true) } }
  idle = -> { Array.new(IDLE_THREADS.to_i) { Thread.new { sleep } }.size }
  each_round_of(own.merge(PEERS, FINE)) do |contenders|
    turns = Bench::Turns.new(contenders, prepare: idle, work: -> { workload })
    quartiles = turns.run(ROUNDS, warm_up: 10) { turns.ask(_1) }
    print_ratios("#{SUBJECT}#{", #{IDLE_THREADS} idle threads" if IDLE_THREADS}", quartiles)
  ensure
    turns&.close
  end
end

def get(socket, path)
  socket.write("GET #{path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n")
  head = socket.gets("\r\n\r\n")
  abort "A request failed: #{head.inspect}" unless head&.start_with?("HTTP/1.1 200")
  socket.read(Integer(head[/^content-length: (\d+)/i, 1]))
end

# Four connections, and a mix of one query with JSON and eleven with as many views.
def load_server(port)
  clients = Array.new(4) do
    Thread.new { TCPSocket.open("127.0.0.1", port) { |io| 12.times { %w[/users/1 /users].each { get(io, _1) } } } }
  end
  clients.each(&:join)
end

def serve = Puma::Server.new(Rails.application, nil, min_threads: 3, max_threads: 3).then { listen(_1) }
def listen(server) = server.add_tcp_listener("127.0.0.1", 0).addr[1].tap { server.run }

def boot_rails(folder)
  FileUtils.cp_r(["#{Bench::ROOT}/test/web/app/.", "#{Bench::ROOT}/test/programs/sample/spin.rb"], folder)
  ENV.update("RAILS_ENV" => "production", "SHOP_YJIT" => "1")
  Dir.chdir(folder)
  require "#{folder}/config/environment"
  require "#{folder}/db/seeds"
  require "puma"
  300.times { %w[/users/1 /users].each { Rack::MockRequest.new(Rails.application).get(_1) } }
end

def measure_rails(folder)
  boot_rails(folder)
  label = -> { Rbsight.const_get(:Integrations).enable(:servers, :web) }
  all = { "rbsight" => -> { label.call.then { Rbsight.start } }, "rbsight --no-integrations" => -> { Rbsight.start } }
  each_round_of(all.merge(PEERS)) do |contenders|
    turns = Bench::Turns.new(contenders, prepare: -> { serve })
    print_ratios("Rails under Puma", turns.run(ROUNDS, warm_up: 20) { load_server(_1.greeting.to_i) })
  ensure
    turns&.close
  end
end

SUBJECT == "rails" ? Dir.mktmpdir { measure_rails(_1) } : measure_workload
