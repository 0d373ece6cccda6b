# frozen_string_literal: true

module Rbsight
  # ruby-prof's environment variables, in rbsight's terms.
  module RubyProfVariables
    NAMES = %w[RUBY_PROF_MEASURE_MODE RUBY_PROF_CLOCK_MODE].freeze
    # There, "cpu" is the time-stamp counter and "process" is CPU time.
    MEASURES = { "wall" => :wall, "wall_time" => :wall, "gettimeofday" => :wall,
                 "process" => :cpu, "process_time" => :cpu, "clock" => :cpu,
                 "cpu" => :cycles, "cpu_time" => :cycles, "allocations" => :allocations, "memory" => :bytes }.freeze
    FREQUENCIES = (1e3..1e12)

    class << self
      # nil if no variable asks for one.
      def measure(env)
        name = NAMES.find { set?(env, _1) } or return

        MEASURES.fetch(env.fetch(name)) { raise ArgumentError, Recording::Suggestion.unknown(name, _1, MEASURES.keys) }
      end

      def cycles_per_second(env)
        return unless measure(env) == :cycles && set?(env, "RUBY_PROF_CPU_FREQUENCY")

        text = env.fetch("RUBY_PROF_CPU_FREQUENCY")
        hertz = Float(text, exception: false)
        return hertz.round if hertz && FREQUENCIES.cover?(hertz)

        raise ArgumentError, "RUBY_PROF_CPU_FREQUENCY must be in hertz, such as 2400000000, not #{text.inspect}"
      end

      # What Native.start takes, for rbsight/auto. rbsight's own choice of a mode or measure comes first.
      def native_options(env)
        measure = measure(env) unless set?(env, "RBSIGHT_MODE") || set?(env, "RBSIGHT_MEASURE")
        return Recording::Options.from_env(env).to_native unless measure

        chosen = { "RBSIGHT_MODE" => measure == :bytes ? "memory" : "trace", "RBSIGHT_MEASURE" => measure.name }
        Recording::Options.from_env(env.to_h.merge(chosen)).to_native.merge(cycles_per_second: cycles_per_second(env))
      end

      private

      def set?(env, name) = !env.fetch(name, "").empty?
    end
  end
  private_constant :RubyProfVariables
end
