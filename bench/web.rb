# frozen_string_literal: true

# The throughput of the test suite's Rails app under Puma, plain and under `rbsight record`.

require_relative "../test/web/shop"
require_relative "lib/support"

SECONDS = Integer(ENV.fetch("SECONDS_EACH", "5"))
PATHS = { "/users/1" => "1 query, JSON", "/users" => "11 queries, 11 views" }.freeze
RECORD = [*Workspace::RBSIGHT, "record", "-q"].freeze
CONTENDERS = { "plain" => [], "sampled" => [*RECORD, "--"],
               "--no-integrations" => [*RECORD, "--no-integrations", "--"] }.freeze

def requests_per_second(shop, path, seconds)
  output, status = Open3.capture2e("wrk", "-t1", "-c4", "-d#{seconds}s", "http://127.0.0.1:#{shop.port}#{path}")
  abort "Requests failed:\n#{output}" if !status.success? || output.match?(/Socket errors|Non-2xx/)
  Float(output[%r{Requests/sec:\s+(\S+)}, 1])
rescue Errno::ENOENT
  abort "bench:web needs wrk"
end

rates = Hash.new { |all, key| all[key] = [] }
Workspace.open do |workspace|
  shop = Shop.new(workspace)
  Bench.runs.times do |run|
    CONTENDERS.to_a.rotate(run).each do |name, prefix|
      shop.serve("-t", "3:3", prefix: prefix, env: { "SHOP_YJIT" => "1" }) do
        PATHS.each_key do |path|
          requests_per_second(shop, path, 2) # to warm up
          rates[[name, path]] << requests_per_second(shop, path, SECONDS)
        end
      end
    end
  end
end

best = rates.transform_values(&:max)
puts Bench.machine, ""
Bench.print_table(["Requests a second", *CONTENDERS.keys], PATHS.map do |path, description|
  ["#{path} (#{description})", *CONTENDERS.keys.map { best.fetch([_1, path]).round.to_s }]
end)
PATHS.each_key do |path|
  kept = best.fetch(["sampled", path]) / best.fetch(["plain", path])
  Bench.print_target("Throughput lost on #{path}", 1 - kept, 0.03)
end
