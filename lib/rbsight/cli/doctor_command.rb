# frozen_string_literal: true

require_relative "../analysis/disassembler"
require_relative "command"

module Rbsight
  class CLI
    # rbsight doctor
    class DoctorCommand < Command
      BANNER = <<~TEXT
        Usage: rbsight doctor

        Says which features work on this Ruby and this machine, and why the others do not.
        Run it with the Ruby that you want to profile.

            rbsight doctor
            bundle exec rbsight doctor
      TEXT

      private

      def define_flags(_parser) = nil

      def call(operands)
        raise ArgumentError, "doctor takes no arguments" if operands.any?

        terminal = Report::Terminal.new(out)
        terminal.paragraph("rbsight #{VERSION}, file format #{Native::FORMAT_VERSION}, on #{RUBY_DESCRIPTION}", :bold)
        terminal.line
        findings.filter_map { write_finding(terminal, _1) }.uniq.each do |remedy|
          terminal.line
          terminal.paragraph("What needs the VM's layout is off. #{remedy}.", :bold)
        end
        0
      end

      # Returns the remedy, which many features share.
      def write_finding(terminal, finding)
        feature, fault, instead = finding
        cause, remedy = Recording::Support.split(fault.to_s)
        terminal.line("#{cause ? terminal.paint("off", :yellow) : terminal.paint("ok ", :green)}  #{feature}")
        terminal.line("     #{Report::Terminal.safe([cause, instead].compact.join("; "))}") if cause
        remedy
      end

      # [feature, why it is off, what happens instead]
      def findings = [*sampling, *other_modes, *foundations]

      def sampling
        [["sample mode"],
         ["samples between safepoints", Recording::Support.scheduler_fault, "each falls on the next safepoint"],
         ["attach, top and continuous mode", Recording::Support.scheduler_fault],
         ["exact GC pauses", Recording::Support.gc_pause_fault, "pauses are measured to the nearest sample"],
         ["--native, tiers and exact lines in JIT code", Native.unwinder_fault, "lines in JIT code are approximate"],
         ["C files and lines", Recording::Support.debug_lines_fault],
         ["report -f asm", Analysis::Disassembler.fault]]
      end

      def other_modes
        [["--calls with the JIT on", Recording::Support.probe_fault, "a hook counts them, and turns the JIT off"],
         ["trace mode"],
         ["sites mode and Rbsight.call_sites", Recording::Support.mode_fault(:sites)],
         ["memory mode", Recording::Support.mode_fault(:memory), "--mode trace --measure allocations counts objects"],
         ["instance-variable shapes", Recording::Support.shapes_fault],
         ["blame for constant assignments", Recording::Support.constants_fault,
          "only const_set and remove_const are seen"]]
      end

      def foundations
        [["private VM layout: stack frames", Recording::Support.layout_fault(:frames),
          "the recorders use the public API: they are slower, and blocks count as their methods"],
         ["private VM layout: the GVL", Recording::Support.layout_fault(:scheduler)],
         ["private VM layout: call sites", Recording::Support.layout_fault(:call_sites)],
         ["wall time from the time-stamp counter", Recording::Support.tsc_fault, "the monotonic clock is used"],
         ["--measure cycles", Recording::Support.measure_fault(:cycles)],
         ["--measure user and system", Recording::Support.measure_fault(:user)]]
      end
    end
  end
end
