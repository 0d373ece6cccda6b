# frozen_string_literal: true

require_relative "duration"
require_relative "inline_script"
require_relative "support"

module Rbsight
  module Recording
    # What to record, checked. The flags, the API and the environment all pass through here.
    class Options
      MEASURES = { sample: %i[wall cpu], trace: %i[wall cpu user system cycles allocations bytes],
                   sites: %i[wall], memory: %i[bytes allocations retained_bytes retained_objects] }.freeze
      DEFAULTS = { mode: :sample, measure: :wall, interval: nil, signals: true, native: false, source: true,
                   arguments: false, calls: false, c_calls: true, after: 0, every: 1, max_nodes: nil }.freeze
      # The options that only some modes take.
      MODES_OF = { interval: %i[sample], signals: %i[sample], native: %i[sample], calls: %i[sample],
                   c_calls: %i[trace sites], every: %i[memory] }.freeze
      MAX_NODES = { sample: 1_000_000, trace: 4_000_000, sites: 1_000_000, memory: 2_000_000,
                    native: 4_000_000 }.freeze
      INTERVALS = (0.0001r..1)
      COUNTS = { max_nodes: (100..1_000_000_000), every: (1..1_000_000) }.freeze
      OWN_FOLDER = File.expand_path("..", __dir__).freeze
      FLAG_WORDS = { "1" => true, "true" => true, "0" => false, "false" => false }.freeze

      class << self
        def variable(name) = "RBSIGHT_#{name.upcase}"

        def from_env(env)
          new(**DEFAULTS.keys.to_h { [_1, env[variable(_1)]] }.reject { |_, value| value.nil? || value.empty? })
        end

        # The name of the JIT compiler that is on, if any.
        def jit = %i[YJIT ZJIT].find { RubyVM.const_defined?(_1, false) && RubyVM.const_get(_1).enabled? }
      end

      attr_reader :mode

      def initialize(**given)
        given = given.compact.transform_keys { choose("option", _1, DEFAULTS.keys) }
        @mode = choose("mode", given.fetch(:mode, DEFAULTS[:mode]), MEASURES.keys)
        parsed = given.to_h { |name, value| [name, parse(name, value)] }
        max_nodes = MAX_NODES.fetch(parsed[:native] ? :native : mode)
        @values = DEFAULTS.merge({ max_nodes:, measure: MEASURES.fetch(mode).first }, parsed).freeze
        check_mode_takes_values
        check_machine
        check_native if @values.fetch(:native)
      end

      def disables_jit? = %i[trace sites].include?(mode) || counts_by_hook?
      # What does, for a message.
      def subject = counts_by_hook? ? "counting calls with a hook" : "#{mode} mode"
      def skips_warm_up? = @values.fetch(:after).positive?

      # Whether starting and stopping loses code that is compiled already. On Ruby 3.1 any new event hook does that.
      def spoils_running_jit? = !Options.jit.nil? && (disables_jit? || (mode == :memory && RUBY_VERSION < "3.2"))

      def to_env
        @values.to_h do |name, value|
          length = value && %i[interval after].include?(name)
          [Options.variable(name), length ? "#{(value * 1_000_000).round}us" : value.to_s]
        end
      end

      def to_native
        raise Error, "only JRuby can trace bytes; on CRuby use memory mode" if traces_bytes?

        source = @values.fetch(:source) && mode != :trace
        interval_ns, after_ns = @values.values_at(:interval, :after).map { ((_1 || 0) * 1_000_000_000).round }
        miss_costs = CallSites::MissCosts.measured if mode == :sites
        @values.merge(interval_ns:, after_ns:, source:, miss_costs:, probes: Probes,
                      call_probes: calls? && !counts_by_hook?,
                      inline_script: (InlineScript.text if source), own_folder: OWN_FOLDER, jit: Options.jit)
      end

      private

      def calls? = @values.fetch(:calls)
      def counts_by_hook? = calls? && !Support.probe_fault.nil?
      def traces_bytes? = mode == :trace && @values.fetch(:measure) == :bytes

      def parse(name, value)
        case name
        when :mode then mode
        when :measure then choose("measure for #{mode} mode", value, MEASURES.fetch(mode))
        when :interval then interval(value)
        when :after then Duration.seconds(name, value).clamp(0, 1_000_000)
        when *COUNTS.keys then count(name, value)
        else flag(name, value)
        end
      end

      # Suggestion is loaded only when there is something to suggest.
      def choose(what, value, known)
        known.find { _1.name == value.to_s.b.downcase } || Suggestion.pick(what, value, known)
      end

      def flag(name, value)
        FLAG_WORDS.fetch(value.to_s.b.downcase) do
          raise ArgumentError, "#{name} must be true or false, not #{value.inspect}"
        end
      end

      def interval(value)
        seconds = Duration.seconds(:interval, value).to_r
        return seconds if INTERVALS.cover?(seconds)

        raise ArgumentError, "interval must be from 100us to 1s, not #{value}#{" seconds" if value.is_a?(Numeric)}"
      end

      def count(name, value)
        number = Integer(value.to_s, 10, exception: false)
        limits = COUNTS.fetch(name)
        return number if number && limits.cover?(number)

        raise ArgumentError,
              "#{name} must be a whole number from #{limits.begin} to #{limits.end}, not #{value.inspect}"
      end

      def check_mode_takes_values
        MODES_OF.each do |name, modes|
          next if modes.include?(mode) || @values[name] == DEFAULTS[name]

          raise ArgumentError, "#{name} applies to #{modes.join(" and ")} mode, not to #{mode}"
        end
      end

      def check_native
        raise ArgumentError, "native frames cannot be recorded without signals" unless @values.fetch(:signals)

        fault = Native.unwinder_fault
        raise Error, "native frames cannot be recorded here: #{fault}" if fault
      end

      def check_machine
        cause, remedy = Support.split(Support.mode_fault(mode).to_s)
        raise Error, "#{mode} mode does not work here: #{cause}. Trace mode does. #{remedy}".strip if cause

        fault = Support.measure_fault(@values.fetch(:measure))
        raise Error, "cannot measure #{@values[:measure]}: #{fault}" if fault
      end
    end
  end
end
