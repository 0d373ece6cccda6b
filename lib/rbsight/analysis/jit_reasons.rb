# frozen_string_literal: true

require_relative "costs"

module Rbsight
  module Analysis
    # Why Ruby code did not run as JIT code. Each sample has a reason of its own; this finds those of whole methods.
    class JitReasons
      Row = Struct.new(:function, :line, :reason, :time)
      # These hold for a whole method, and any other for a line.
      OF_METHODS = %w[called_once few_calls warming_up refused not_compiled jit_off traced rescue side_exit overflow
                      compiling stale_constant unknown].freeze
      EARLY_CALLS = %w[called_once few_calls warming_up].freeze
      # Where a method has the key's reason, that is also behind the others. Earlier entries go first.
      EXPLAINS = { "stale_constant" => [*EARLY_CALLS, "compiling"], "refused" => EARLY_CALLS,
                   "not_compiled" => EARLY_CALLS, "warming_up" => %w[called_once few_calls],
                   "few_calls" => %w[called_once], "overflow" => %w[side_exit] }.freeze
      # Likewise on a line, for a call that JIT code leaves to the VM.
      DYNAMIC_CALLS = %w[method_missing megamorphic].freeze
      OF_TIERS = { "interpreter" => "unknown", "side_exit" => "side_exit", "compiler" => "compiling" }.freeze
      CONSTANT_WRITERS = %w[Module#const_set Module#remove_const].freeze

      def initialize(tables, tiers)
        @tables = tables
        @tiers = tiers
      end

      # Largest first.
      def to_a
        @to_a ||= sampled.group_by(&:function).values.flat_map { of_method(_1) }
                         .sort_by { [-_1.time, _1.function, _1.line, _1.reason] }
      end

      def out_of_memory? = @tiers.jit_name == "YJIT" && @tiers.counter("failures").to_i.positive?
      def threshold = @tables.detail("jit_call_threshold").max

      # The application's hottest line that was seen to set or remove a constant.
      def constant_writer
        writing = @tables.innermost_stacks(@tables.stack_flags { CONSTANT_WRITERS.include?(_1.name) }).at_least(0)
        rows("changes_constant", writing * @tables.by_stack(@tables.amount))
          .select { Model::SourcePath.own?(@tables.functions[_1.function]) }.max_by(&:time)
      end

      private

      def reason_of(context) = context.jit_reason || OF_TIERS[context.tier]

      def sampled
        reasons = @tables.contexts.filter_map { reason_of(_1) }.uniq
        reasons.flat_map { |reason| rows(reason, @tables.by_stack_where { reason_of(_1) == reason }) }
      end

      # By the innermost line of Ruby.
      def rows(reason, by_stack)
        frames = @frames ||= @tables.innermost_frames { _1.kind == "ruby" }
        functions = @tables.frames.fetch("function")
        lines = @tables.frames.fetch("line")
        times = by_stack.sum_by(frames, functions.size)
        times.rows_at_least(1).to_a.group_by { [functions[_1], lines[_1]] }
             .map { |(function, line), ids| Row.new(function, line, reason, ids.sum { times[_1] }) }
      end

      def of_method(rows)
        whole, by_line = rows.partition { OF_METHODS.include?(_1.reason) }
        groups = whole.group_by(&:reason)
        # A method that also ran as JIT code was compiled in the end.
        groups["warming_up"] ||= [] if jit_times[rows.fetch(0).function].positive?
        EXPLAINS.each { |reason, others| groups[reason]&.concat(others.flat_map { groups.delete(_1) || [] }) }
        groups.filter_map { |reason, some| summed(reason, some) if some.any? } +
          by_line.group_by(&:line).values.flat_map { of_line(_1) }
      end

      def jit_times = @jit_times ||= Costs.of_functions(@tables).own(:jit)

      def summed(reason, rows)
        own = rows.select { _1.reason == reason }.then { _1.empty? ? rows : _1 }
        shown = reason == "side_exit" ? own.min_by(&:line) : own.max_by { [_1.time, -_1.line] }
        Row.new(rows.fetch(0).function, shown&.line, told(reason), rows.sum(&:time))
      end

      # Any call looks its method up now and then.
      def of_line(rows)
        calls = rows.select { _1.reason == "dynamic_call" || DYNAMIC_CALLS.include?(_1.reason) }
        return rows if calls.empty?

        time = calls.sum(&:time)
        reason = DYNAMIC_CALLS.find { |name| calls.any? { _1.reason == name && _1.time * 10 >= time } }
        rows - calls + [Row.new(calls.fetch(0).function, calls.fetch(0).line, reason || "dynamic_call", time)]
      end

      # ZJIT leaves no trace in the frames that it enters.
      def told(reason)
        return reason == "side_exit" ? "side_exit_or_late" : reason unless @tiers.jit_name == "YJIT"

        reason == "refused" ? refusal : reason
      end

      # The VM keeps no reason for a method, but YJIT counts both of its own for the process.
      def refusal
        case [@tiers.counter("cold_methods")&.positive?, @tiers.counter("failures")&.positive?]
        when [true, false] then "cold"
        when [false, true] then "out_of_memory"
        else "refused"
        end
      end
    end
  end
end
