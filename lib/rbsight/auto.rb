# frozen_string_literal: true

# Records this process until it ends, as the RBSIGHT_* variables say. `rbsight record` preloads this file into every
# Ruby that its command starts, whatever the version, so it keeps to old syntax and lets the program run on any error.
begin
  if RUBY_ENGINE == "jruby"
    require_relative "jruby/whole_process"
  else
    require_relative "../rbsight"
    if Rbsight.recording? then nil
    elsif ENV.key?("RBSIGHT_SUPERVISOR") && !ENV.key?("RBSIGHT_SPOOL") # by `rbsight continuous`
      require_relative "continuous"
    elsif ENV.keys.any? { |name| name.start_with?("RUBY_PROF_") }
      require_relative "ruby_prof/auto"
    else
      require_relative "recording/auto"
    end
  end
rescue ScriptError, StandardError => e
  $stderr.write("rbsight: process #{Process.pid} is not profiled: #{e.message.lines.first.to_s.chomp}\n")
end
