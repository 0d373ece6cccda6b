# frozen_string_literal: true

require_relative "jit_words"

module Rbsight
  module Report
    # The lines that tell how a sampled run divides between JIT code, the interpreter and C, and what is not known.
    class TierNotes
      PARTS = { jit: "JIT code", interpreter: "interpreter", vm: "VM helpers and core C methods",
                extension: "C extensions", gc: "GC", compiler: "JIT compiler", unknown: "not known" }.freeze
      COUNTERS = { "compiled_methods" => "compiled method", "invalidations" => "invalidation",
                   "side_exits" => "side exit" }.freeze
      NAMED = 3

      def initialize(view)
        @view = view
        @tables = view.tables
        @tiers = view.tiers
      end

      def totals = [split, hidden_compiler, counters].compact
      def facts = [*totals, exits, JitWords.new(view).finding].compact
      def caveats = [jit_lines, unnamed].compact

      private

      attr_reader :view, :tables, :tiers

      def split
        return unless tiers.known?

        times = tiers.split
        whole = times.values.sum
        shares = PARTS.select { |part, _| times[part] * 200 > whole }
                      .map { |part, words| "#{Units.percent(times[part], whole)} #{words}" }
        "Running time: #{shares.join(", ")}." if shares.any?
      end

      def hidden_compiler
        return unless tiers.jit_name && !tiers.ruby_has_symbols?

        "This Ruby has no symbols, so its JIT compiler counts among the VM helpers."
      end

      def counters
        counts = COUNTERS.filter_map { |name, noun| tiers.counter(name)&.then { Units.plural(_1, noun) } }
        compiling = tiers.counter("compile_ns")&.then { "#{Units.duration(_1)} of compiling" }
        commonest = tiers.exit_counts.keys.first(NAMED)
        counts << "most of them at #{commonest.join(", ")}" if commonest.any?
        return if counts.empty? && !compiling

        "#{tiers.jit_name}: #{[*compiling, *counts].join(", ")}#{" (whole processes)" if view.filter.narrows?}."
      end

      def exits
        return if tiers.time_in("side_exit") * 100 < view.whole

        methods = tiers.exits.group_by(&:function).values.max_by(NAMED) { |lines| lines.sum(&:time) }
        "Left JIT code for the interpreter: #{methods.map { exit_of(_1) }.join(", ")}." if methods.any?
      end

      def exit_of(lines)
        function = tables.functions[lines.first.function]
        "#{function.name} from #{File.basename(function.file.to_s)}:#{lines.map(&:line).min} " \
          "(#{Units.percent(lines.sum(&:time), view.whole)})"
      end

      def jit_lines
        return unless tiers.jit_name && view.activity.by_state["running"]&.positive?
        return "Under #{tiers.jit_name}, the lines of the innermost methods are approximate." unless tiers.known?

        missed = tables.detail("samples_without_jit_line").sum
        return if missed * 50 < view.unfiltered.total("samples")

        "#{Units.plural(missed, "sample")} in JIT code, as a rule between two methods, have an approximate line."
      end

      def unnamed
        return unless tables.native?

        times = Hash.new(0)
        view.function_rows.each do |row|
          function = tables.functions[row.id]
          times[function.library] += row.own if function.role == "unnamed"
        end
        libraries = times.select { |_, time| time * 100 >= view.whole }.keys
        return if libraries.empty?

        "Some functions of #{libraries.join(" and ")} have no names. Install the debug package (-dbgsym, -dbg or " \
          "-debuginfo) and record again."
      end
    end
  end
end
