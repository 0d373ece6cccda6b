# frozen_string_literal: true

# Run in the Rails app's folder: serves requests to itself for ever, and obeys a line of stdin at each SIGUSR1.
require "./config/environment"

$stdout.sync = true
session = Rack::MockRequest.new(Rails.application)
serve = -> { %w[/users /users/1].each { session.get(_1, "HTTP_HOST" => "localhost").ok? or abort("#{_1} failed") } }
served = 0
asked = false
trap("USR1") { asked = true }
500.times { serve.call }
puts "ready"
loop do
  serve.call
  served += 1
  next unless asked

  asked = false
  case $stdin.gets(chomp: true)
  when "start" then require("rbsight").then { Rbsight.start(interval: "1ms") }
  when "stop" then Rbsight.stop.save("inside.rbsight")
  end
  puts "#{served} #{Process.clock_gettime(Process::CLOCK_MONOTONIC)}"
end
