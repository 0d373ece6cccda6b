# frozen_string_literal: true

# Lets `rbsight attach` and `rbsight top` record this process and its forks. The program runs on whatever goes wrong.
begin
  require_relative "../rbsight"
  require_relative "recording/agent"
rescue ScriptError, StandardError => e
  $stderr.write("rbsight: process #{Process.pid} has no agent: #{e.message.lines.first.to_s.chomp}\n")
end
