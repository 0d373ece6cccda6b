# frozen_string_literal: true

require_relative "bytecode"

module Rbsight
  module Recording
    # Why a feature does not work on this Ruby or machine; nil where it does.
    module Support
      class << self
        def layout_fault(layout) = Native.layout_faults.fetch(layout)

        # A fault's cause, and the sentence with its remedy if it has one.
        def split(fault) = fault.split(". ", 2)

        def tsc_fault
          return "it needs rbsight's Linux build" unless linux?

          "this machine has no invariant time-stamp counter" unless Native.invariant_tsc?
        end

        def linux? = Native.watches_threads?

        # Of watching the GVL, which exact samples, the agent and continuous mode all need.
        def scheduler_fault = linux? ? layout_fault(:scheduler) : "it needs rbsight's Linux build"

        # Of counting calls with the JIT on. The JITs of older Rubies cannot compile a probe.
        def probe_fault
          old = %i[MJIT RJIT].find { RubyVM.const_defined?(_1, false) && RubyVM.const_get(_1).enabled? }
          old ? "#{old} is on" : Native.probe_fault(Bytecode)
        end

        def objspace_fault = ("this Ruby does not let extensions measure objects" unless Native.measures_objects?)

        def mode_fault(mode)
          case mode
          when :sites then layout_fault(:call_sites)
          when :memory then objspace_fault || collector_fault
          end
        end

        def collector_fault
          name = RUBY_DESCRIPTION[/\+GC\[(.+?)\]/, 1]
          "it needs Ruby's default garbage collector, not #{name}" if name && name != "default"
        end

        def debug_lines_fault
          Native.unwinder_fault || ("install libdw (libdw1 or elfutils-libs)" unless Native.reads_debug_lines?)
        end

        def shapes_fault = ("this Ruby has no object shapes" if RUBY_VERSION.start_with?("3.1."))

        def constants_fault
          "this Ruby has no const_added hook" unless Module.private_method_defined?(:const_added)
        end

        def gc_pause_fault
          "this Ruby's GC hooks slow allocation down and can crash a Ractor" unless Native.times_gc_pauses?
        end

        def measure_fault(measure)
          case measure
          when :cycles then tsc_fault
          when :user, :system then "this system does not split a thread's CPU time" unless Native.thread_usage?
          end
        end
      end
    end
  end
end
