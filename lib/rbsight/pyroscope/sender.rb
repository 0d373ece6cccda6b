# frozen_string_literal: true

require_relative "backlog"
require_relative "upload"

module Rbsight
  module Pyroscope
    # Sends a folder's periods to a server, oldest first, and counts those that it gives up.
    class Sender
      # How often a period may fail while others get through. An outage, in which none does, drops nothing.
      ATTEMPTS = 8
      LONGEST_PAUSE_S = 60
      LOOK_EVERY_S = 1
      REMEMBERED_TIMES = 10_000
      ROTATED = "it was rotated away before it could be sent"

      # Of a period that has failed: the measures that have gone, how often it failed while others got through, and the
      # numbers of the last failure and of the periods sent by then.
      Progress = Struct.new(:measures, :refusals, :failure, :sent)

      attr_reader :sent, :dropped

      def initialize(folder, server, &complain)
        @backlog = Backlog.new(folder)
        @server = server
        @complain = complain
        @sent = @dropped = @failures = @failure_count = 0
        @progress = {}
        @times = {}
      end

      def waiting = @backlog.size
      def failing? = @failures.positive?
      def close = @backlog.close

      # Sends what waits, up to the first failure. Returns the seconds to let pass before the next round.
      def round
        return fail_round("another rbsight is sending #{@backlog.folder}", LOOK_EVERY_S) unless @backlog.claim

        names = @backlog.refresh { drop(_1, ROTATED) }
        # One that has failed goes last, so that it holds up no other.
        reason = names.sort_by { [@progress[_1]&.failure || 0, _1] }.lazy.filter_map { attempt(_1) }.first
        reason ? fail_round("cannot push to #{@server}: #{reason}") : recover
      rescue SystemCallError => e
        fail_round("cannot use #{@backlog.folder}: #{e.class.new.message.downcase}")
      end

      def summary
        counts =
          ["pushed #{Report::Units.plural(sent, "profile")} to #{@server}", "dropped #{Report::Units.count(dropped)}"]
        [*counts, *("#{Report::Units.count(waiting)} still waiting" if waiting.positive?)].join(", ")
      end

      private

      # Returns why the round should end, if it should.
      def attempt(name)
        outcome = send_rest(upload(name), @progress[name] ||= Progress.new([], 0, 0, nil))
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

      def send_rest(upload, progress)
        (upload.measures - progress.measures).each do |measure|
          outcome = upload.send_to(@server, measure, refusals: progress.refusals)
          return outcome unless outcome.result == :sent

          progress.measures << measure
        end
        Client::Outcome.new(:sent)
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
        @failures = 0
        @progress.delete(name)
        @backlog.settle(name)
      end

      def note_failure(name, reason)
        progress = @progress.fetch(name)
        others_got_through = progress.sent && progress.sent != sent
        progress.refusals += 1 if others_got_through
        progress.failure = (@failure_count += 1)
        progress.sent = sent
        give_up(name, "#{ATTEMPTS} attempts failed: #{reason}") if progress.refusals >= ATTEMPTS
      end

      def give_up(name, reason)
        drop(name, reason)
        @backlog.settle(name)
      end

      def drop(name, reason)
        @dropped += 1
        @progress.delete(name)
        @complain.call("dropped #{name} (#{Report::Units.count(dropped)} so far): #{reason}")
      end

      # A fault is told once, however long it lasts.
      def fail_round(message, pause = [2**@failures, LONGEST_PAUSE_S].min)
        @complain.call(message) unless message == @fault
        @fault = message
        @failures = [@failures + 1, LONGEST_PAUSE_S.bit_length].min
        pause
      end

      def recover
        @fault = nil
        @failures = 0
        LOOK_EVERY_S
      end
    end
  end
end
