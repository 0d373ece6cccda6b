# frozen_string_literal: true

require_relative "costs"

module Rbsight
  module Analysis
    # What kind of machine code the running threads of a sampled profile were in.
    class Tiers
      Exit = Struct.new(:function, :line, :time)
      # The parts of the split, by a context's tier or state.
      PARTS = { "jit" => :jit, "interpreter" => :interpreter, "side_exit" => :interpreter, "vm" => :vm, "lookup" => :vm,
                "extension" => :extension, "gc_mark" => :gc, "gc_sweep" => :gc, "compiler" => :compiler,
                "running" => :unknown }.freeze
      EXIT_COUNTER = "jit_exit_"

      def initialize(tables)
        @tables = tables
      end

      # Not so in a profile that was taken without signals, or where there is no unwinder.
      def known? = @tables.contexts.any?(&:tier)
      def jit? = known? && time_in("jit").positive?
      def jit_name = @tables.processes.filter_map(&:jit).first

      # Without them, the JIT compiler and method lookups cannot be told from Ruby's other functions.
      def ruby_has_symbols? = @tables.processes.none? { _1.details["ruby_has_symbols"] == false }

      def time_in(tier) = (@times ||= @tables.amount_by { _1.tier || _1.state }).fetch(tier, 0)

      # All the time in which a thread was not waiting.
      def split = PARTS.each_with_object(Hash.new(0)) { |(tier, part), sums| sums[part] += time_in(tier) }

      # The lines that the interpreter ran after JIT code had left their frame to it, hottest first.
      def exits
        costs, lines = Costs.of_frames(@tables) { |id, line| [id, line] if @tables.functions[id].kind == "ruby" }
        times = costs.reach(:side_exit)
        times.rows_at_least(1).to_a.map { Exit.new(*lines[_1], times[_1]) }.sort_by { [-_1.time, _1.function, _1.line] }
      end

      # The JIT's own, for whole processes; nil where this Ruby has no such counter.
      def counter(name) = @tables.detail("jit_#{name}").then { _1.sum if _1.any? }

      # By instruction for YJIT and by reason for ZJIT, if the JIT's statistics were on. The commonest come first.
      def exit_counts
        names = @tables.processes.flat_map { _1.details.keys }.uniq.select { _1.start_with?(EXIT_COUNTER) }
        counts = names.to_h { [_1.delete_prefix(EXIT_COUNTER), @tables.detail(_1).sum] }
        counts.sort_by { |name, count| [-count, name] }.to_h
      end
    end
  end
end
