# frozen_string_literal: true

require_relative "outside_recording"
require_relative "ruby_process"

module Rbsight
  module Attach
    # The processes that are recorded from outside, as they come and go.
    class Outside
      # A process that is not Ruby may yet become it by exec. It is looked at less and less often.
      RARELY = 16
      # Before a VM that does not fit is taken for more than one that is starting.
      ATTEMPTS = 8

      # `complain` gets each process that cannot be read, once.
      def initialize(options, complain:)
        @options = options
        @complain = complain
        @recordings = {}
        @failures = Hash.new(0)
        @told = {}
        @parts = []
      end

      def pids = @recordings.keys
      def pause = @recordings.each_value(&:pause)
      def close = @recordings.each_value(&:close)

      # Returns the error, if it cannot be read.
      def add(pid, attempts: 1)
        @recordings[pid] ||= OutsideRecording.new(RubyProcess.open(pid, attempts:), @options)
        @failures.delete(pid)
        nil
      rescue Error => e
        e
      end

      # Lets go of those that have ended, and takes up those among `candidates` that run Ruby.
      def follow(candidates)
        @recordings.select { |_, recording| recording.ended? }.each_key { finish(_1) }
        @failures.select! { |pid, _| candidates.include?(pid) }
        (candidates - pids).each { try(_1) }
      end

      def finish(pid) = @recordings.delete(pid)&.then { @parts << _1.finish }
      def discard(pid) = @recordings.delete(pid)&.close

      # The parts that have been recorded since the last cut.
      def cut = @parts.shift(@parts.size) + @recordings.values.map(&:take)

      def tell(pid, error)
        @told[pid] ||= @complain.call(error.message) || true unless error.is_a?(RubyProcess::Absent)
      end

      private

      def try(pid)
        failures = @failures[pid]
        @failures[pid] += 1
        return unless failures < ATTEMPTS || (failures % RARELY).zero?

        error = add(pid)
        tell(pid, error) if error && (failures >= ATTEMPTS || !error.is_a?(RubyProcess::Unready))
      end
    end
  end
end
