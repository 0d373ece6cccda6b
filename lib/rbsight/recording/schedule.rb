# frozen_string_literal: true

require_relative "duration"
require_relative "output_path"

module Rbsight
  module Recording
    # The settings of continuous mode, checked.
    class Schedule
      DEFAULTS = { folder: "profiles", period: "60s", keep: 1000 }.freeze
      # Lighter than those of a single recording.
      RECORDING_DEFAULTS = { "sample" => { interval: "10ms" }, "memory" => { every: 1000 } }.freeze
      KEEP_LIMITS = (1..1_000_000)

      def self.given_in(env)
        names = DEFAULTS.keys + Options::DEFAULTS.keys
        names.to_h { [_1, env[Options.variable(_1)]] }.reject { |_, value| value.nil? || value.empty? }
      end

      attr_reader :folder, :period, :keep, :options

      def initialize(**given)
        folder, period, keep = DEFAULTS.merge(given).values_at(*DEFAULTS.keys)
        @folder = OutputPath.absolute(folder)
        @period = Duration.within(:period, period, "100ms", "1h")
        @keep = count(keep)
        @options = recording(given.except(*DEFAULTS.keys))
      end

      def to_env
        own = { folder: folder, period: "#{(period * 1_000_000).round}us", keep: keep.to_s }
        options.to_env.merge(own.transform_keys { Options.variable(_1) })
      end

      def make_folder
        OutputPath.make_folder(folder)
        raise Error, "cannot save profiles in #{folder}: it is no folder" unless File.directory?(folder)
        raise Error, "cannot save profiles in #{folder}: it is read-only" unless File.writable?(folder)
      end

      private

      def count(value)
        number = Integer(value.to_s, 10, exception: false)
        return number if number && KEEP_LIMITS.cover?(number)

        raise ArgumentError, "keep must be a number of files from 1 to #{KEEP_LIMITS.end}, not #{value.inspect}"
      end

      # Source lines would be read while the program waits.
      def recording(given)
        defaults = RECORDING_DEFAULTS.fetch(given.fetch(:mode, "sample").downcase, {})
        options = Options.new(source: false, **defaults, **given)
        raise ArgumentError, "#{options.subject} is too slow to leave on" if options.disables_jit?
        raise ArgumentError, "after would skip the start of every period" if options.skips_warm_up?
        raise Error, "on this Ruby, #{options.subject} would turn #{Options.jit} off" if options.spoils_running_jit?

        options
      end
    end
  end
end
