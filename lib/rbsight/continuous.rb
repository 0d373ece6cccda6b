# frozen_string_literal: true

# Saves a profile of this process and its forks for each period, as the RBSIGHT_* variables say. The program runs on
# whatever goes wrong.
begin
  require_relative "../rbsight"
  require_relative "recording/periods"
rescue ScriptError, StandardError => e
  $stderr.write("rbsight: process #{Process.pid} is not profiled continuously: #{e.message.lines.first.to_s.chomp}\n")
end
