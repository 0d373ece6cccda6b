# frozen_string_literal: true

require_relative "../analysis/jit_reasons"
require_relative "../profile/source_path"
require_relative "units"

module Rbsight
  module Report
    # The reasons for which code does not run as JIT code, in words.
    class JitWords
      # A few words for a table, and then what they mean and what helps.
      REASONS = {
        "called_once" => ["never compiled: called once",
                          "%<jit>s compiles a method when it is called, and never in the middle of a call. Move the " \
                          "loop's body into a method or a block."],
        "few_calls" => ["not compiled: too few calls",
                        "The interpreter called it fewer than %<threshold>s. Move the body of a long loop into a " \
                        "method or a block, or lower --%<flag>s-call-threshold."],
        "warming_up" => ["compiled late",
                         "These calls began before it had been called %<threshold>s. Move the body of a long loop " \
                         "into a method or a block, or lower --%<flag>s-call-threshold."],
        "cold" => ["never compiled: cold",
                   "Its first calls were so far apart that YJIT passed it over for good. Raise --yjit-cold-threshold."],
        "out_of_memory" => ["never compiled: out of code memory", "Raise --yjit-mem-size."],
        "refused" => ["never compiled: reason unknown",
                      "It was called often enough, but %<jit>s did not compile it. %<refusals>s"],
        "not_compiled" => ["not compiled: reason unknown",
                           "This Ruby does not tell its call threshold, which may not have been reached. %<refusals>s"],
        "jit_off" => ["JIT not on yet", "These calls began before %<jit>s was turned on."],
        "traced" => ["traced", "A TracePoint or Coverage has been on for its lines or calls, and %<jit>s does not " \
                               "compile such instructions. Look for a debugger or a coverage tool."],
        "rescue" => ["in a rescue or ensure clause", "The interpreter ran the clause after an exception."],
        "side_exit" => ["leaves JIT code: reason unknown",
                        "The interpreter took over on this line or before it, or in the loop that it is in. A method " \
                        "that leaves JIT code takes its callers along, so mend the innermost first. " \
                        "--yjit-stats counts the reasons."],
        "side_exit_or_late" => ["leaves JIT code, or compiled late",
                                "It has been compiled, but these calls were interpreted: they left JIT code, or " \
                                "began before it existed. --zjit-stats counts the exits by reason."],
        "overflow" => ["leaves JIT code: Integer overflow",
                       "A result here needs more than 62 bits, so the interpreter runs the rest of the call. Mask " \
                       "the operands or choose smaller ones."],
        "big_integer" => ["Integer overflow",
                          "JIT code calculates with Integers of up to 62 bits. Larger ones are objects, and each " \
                          "operation calls C. Mask the operands or choose smaller ones."],
        "keyword_splat" => ["keyword splat", "JIT code leaves a call with ** to the VM. Name the keywords, or pass " \
                                             "the Hash as a plain argument."],
        "megamorphic" => ["megamorphic call",
                          "A call here meets more classes than %<jit>s compiles it for, and the VM looks the method " \
                          "up. --mode sites names the call and its classes."],
        "method_missing" => ["method_missing", "JIT code leaves such a call to the VM. Define the method."],
        "dynamic_call" => ["call through the VM: reason unknown",
                           "%<jit>s could not compile a call here. --%<flag>s-stats counts its reasons."],
        "yield" => ["yield through the VM",
                    "JIT code leaves this yield to the VM, as it does one that gets many different blocks. A while " \
                    "loop in the hottest caller avoids it."],
        "instance_variable" => ["instance variable looked up",
                                "The objects here have too many shapes, or are no plain objects. Set all their " \
                                "variables in initialize, in one order."],
        "escape" => ["binding or Proc",
                     "Making a Binding, or a Proc of a block, moves the local variables of the frames around it to " \
                     "the heap. Pass the values instead, and yield to a block."],
        "compiling" => ["being compiled", "This is paid once, unless its code is invalidated."],
        "stale_constant" => ["invalidated: a constant changes",
                             "It reads a constant whose name keeps being set or removed, and is compiled anew each " \
                             "time. %<writer>s"],
        "changes_constant" => ["invalidates JIT code: changes a constant",
                               "All code that reads a constant of this name must be compiled again."],
        "changes_method" => ["invalidates JIT code: changes a method",
                             "All code that calls the method which is replaced or hidden must be compiled again."],
        "invalidates" => ["invalidates JIT code: reason unknown", "That code must be compiled again."],
        "unknown" => ["interpreted: reason unknown", "The profile does not say why."]
      }.freeze
      # Every program has these, or they say too little to act on.
      ROUTINE = %w[jit_off compiling rescue yield dynamic_call unknown].freeze
      NOTICEABLE_NS = 20_000_000

      def initialize(view)
        @view = view
        @jit = view.tiers.jit_name
        @reasons = Analysis::JitReasons.new(view.tables, view.tiers)
      end

      def rows = @jit && @view.tiers.known? ? @reasons.to_a : []
      def running = @view.tiers.split.values.sum
      def out_of_memory? = @reasons.out_of_memory?
      def function(row) = @view.tables.functions[row.function]
      def place(row) = Model::SourcePath.place(function(row).file, row.line)
      def title(reason) = REASONS.dig(reason, 0) || reason

      def explanation(reason)
        text = REASONS.dig(reason, 1) || REASONS.fetch("unknown").last
        return text unless text.include?("%<")

        format(text, jit: @jit, flag: @jit.to_s.downcase, threshold:, refusals:,
                     writer: (writer if reason == "stale_constant"))
      end

      # The costliest reason that is worth a change, if it takes a twentieth of the running time.
      def finding
        row = rows.find { !ROUTINE.include?(_1.reason) && !function(_1).core? }
        return unless row && row.time >= NOTICEABLE_NS && row.time * 20 >= running

        "#{Units.percent(row.time, running)} of the running time misses #{@jit} at #{place(row)} " \
          "(#{title(row.reason)}): see -f jit."
      end

      private

      def threshold = @reasons.threshold&.then { Units.plural(_1, "time") } || "its threshold's number of times"

      def refusals
        return "--zjit-stats counts its reasons." if @jit == "ZJIT"

        "YJIT stops when its code memory is full, and passes over methods whose first calls are far apart."
      end

      def writer
        row = @reasons.constant_writer
        "#{"Samples saw a constant change at #{place(row)}. " if row}--mode sites lists every line that changes one."
      end
    end
  end
end
