# frozen_string_literal: true

require_relative "backlog"
require_relative "upload"

module Rbsight
  # Sends a folder's periods to a server, oldest first, and counts those that it gives up.
  class Sender
    ATTEMPTS = 8
    LONGEST_PAUSE_S = 60
    LOOK_EVERY_S = 1
    # While the server is away. The newest are kept.
    MAX_WAITING = 200
    REMEMBERED_TIMES = 10_000
    ROTATED = "it was rotated away before it could be sent"

    attr_reader :sent, :dropped

    def initialize(folder, server, &complain)
      @backlog = Backlog.new(folder)
      @server = server
      @complain = complain
      @sent = @dropped = @failures = 0
      @attempts = Hash.new(0)
      @times = {}
    end

    def waiting = @backlog.size
    def failing? = @failures.positive?
    def close = @backlog.close

    # Sends what waits, up to the first failure. Returns the seconds to let pass before the next round.
    def round
      return fail_round("another rbsight is sending #{@backlog.folder}", LOOK_EVERY_S) unless @backlog.claim

      names = @backlog.refresh { drop(_1, ROTATED) }
      reason = names.lazy.filter_map { attempt(_1) }.first
      reason ? fall_behind(reason) : recover
    rescue SystemCallError => e
      fail_round("cannot use #{@backlog.folder}: #{e.class.new.message.downcase}")
    end

    def summary
      counts = ["pushed #{Units.plural(sent, "profile")} to #{@server}", "dropped #{Units.count(dropped)}"]
      [*counts, *("#{Units.count(waiting)} still waiting" if waiting.positive?)].join(", ")
    end

    private

    def fall_behind(reason)
      fail_round("cannot push to #{@server}: #{reason}").tap do
        @backlog.oldest(waiting - MAX_WAITING).each { give_up(_1, "the queue is full") } if waiting > MAX_WAITING
      end
    end

    # Returns why the round should end, if it should.
    def attempt(name)
      outcome = upload(name).send_to(@server)
      case outcome.result
      when :sent then succeed(name)
      when :again then return outcome.reason.tap { note_failure(name, _1) }
      else give_up(name, outcome.reason)
      end
      nil
    rescue Error, Errno::ENOENT, Errno::EISDIR, Errno::EACCES => e
      give_up(name, e.is_a?(Errno::ENOENT) ? ROTATED : e.message)
      nil
    end

    # Pyroscope takes profiles with equal labels and the same millisecond for replicas, and shows only one.
    def upload(name)
      upload = Upload.new(@backlog.path(name))
      upload.postpone until (@times[upload.millisecond] ||= name) == name
      @times.shift while @times.size > REMEMBERED_TIMES
      upload
    end

    def succeed(name)
      @sent += 1
      @attempts.delete(name)
      @backlog.settle(name)
    end

    def note_failure(name, reason)
      give_up(name, "#{ATTEMPTS} attempts failed: #{reason}") if (@attempts[name] += 1) >= ATTEMPTS
    end

    def give_up(name, reason)
      drop(name, reason)
      @backlog.settle(name)
    end

    def drop(name, reason)
      @dropped += 1
      @attempts.delete(name)
      @complain.call("dropped #{name} (#{Units.count(dropped)} so far): #{reason}")
    end

    # A fault is told once, however long it lasts.
    def fail_round(message, pause = [2**@failures, LONGEST_PAUSE_S].min)
      @complain.call(message) unless message == @fault
      @fault = message
      @failures = [@failures + 1, ATTEMPTS].min
      pause
    end

    def recover
      @fault = nil
      @failures = 0
      LOOK_EVERY_S
    end
  end
  private_constant :Sender
end
