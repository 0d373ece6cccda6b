# frozen_string_literal: true

# For `rake layouts:fixtures`. Saves what a dump reads of programs/outside/waits.rb, under each Ruby that is given.
require_relative "../../lib/rbsight"
require_relative "../../lib/rbsight/profile"
require_relative "../../lib/rbsight/attach/ruby_process"

ARGV.each do |ruby|
  # From stdin, so that the memory holds no path.
  IO.popen([ruby, "--disable-gems", "-Ku", "-", { in: "#{__dir__}/../programs/outside/waits.rb" }]) do |program|
    program.gets
    process = Rbsight.const_get(:Attach)::RubyProcess.open(program.pid)
    sleep 0.01 until process.vm.dump["threads"].all? { _1["state"] == "blocked" && !_1["holds_gvl"] }
    File.binwrite("#{__dir__}/../fixtures/memory/ruby-#{process.ruby[/\d+\.\d+/]}.bin", process.vm.save)
  ensure
    Process.kill(:KILL, program.pid)
  end
end
