# frozen_string_literal: true

require "socket"
require "timeout"
require_relative "../test_helper"
require_relative "background"

# Runs programs and commands side by side, with a socket folder of their own.
class AgentCase < TestCase
  OBEDIENT = File.expand_path("../programs/live/obedient.rb", __dir__)

  def after_teardown
    @backgrounds&.each(&:kill)
    super
  end

  def live_env = { "RBSIGHT_SOCKET_FOLDER" => path("sockets"), "RBSIGHT_PYROSCOPE_URL" => nil }
  def sockets = Dir.glob("*", base: path("sockets")).sort
  def periods(pid = "*") = Dir.glob(path("profiles/period-*Z-#{pid}.rbsight"))
  def rbsight(*arguments, env: {}, **options) = super(*arguments, env: live_env.merge(env), **options)
  def tables_of(profile) = profile.tables

  def background(*command, env: {})
    Background.new(live_env.merge(env), *command, chdir: workspace.dir).tap { (@backgrounds ||= []) << _1 }
  end

  def rbsight_beside(*arguments, **options) = background(*Workspace::RBSIGHT, *arguments.map(&:to_s), **options)

  # A program that evaluates each line that it is told, and prints the value.
  def obedient(*flags, feature: "rbsight/agent", **options)
    command = [*Workspace::BARE_RUBY, "-I", Workspace::LIB, *flags, *("-r#{feature}" if feature), OBEDIENT]
    background(*command, **options).tap { _1.await(/\Aready\z/) }
  end

  # An attach that has begun, and goes on until #detach.
  def attach(pid, *flags) = rbsight_beside("attach", pid, "-d", "1h", *flags).tap { _1.await(/\ARecording/) }

  def detach(client)
    client.signal(:INT)
    output, status = client.finish
    assert_equal 0, status, output
    output
  end

  # What the agent says to these bytes, before it hangs up or falls silent.
  def reply_of(program, bytes)
    UNIXSocket.open(path("sockets/#{program.pid}.sock")) do |socket|
      socket.write(bytes)
      Timeout.timeout(Background::PATIENCE_S) { socket.read(5)&.then { _1 + socket.read(_1.unpack1("xV")) }.to_s }
    end
  rescue Errno::ECONNRESET, Errno::EPIPE
    ""
  end

  def eventually(what)
    deadline = Time.now + Background::PATIENCE_S
    until (value = yield)
      flunk "never saw #{what}" if Time.now > deadline
      sleep 0.01
    end
    value
  end

  def pids_in_jobs(profile) = %w[Object#first_job Object#second_job].map { pids_in(profile, _1) }

  # The pids whose stacks hold the method.
  def pids_in(profile, name)
    tables_of(profile).processes.map(&:pid).uniq.select { json(profile, process: _1, idle: true).names.include?(name) }
  end
end
