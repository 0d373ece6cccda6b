# frozen_string_literal: true

module Rbsight
  module Recording
    # What vm/private/probes.c needs of Ruby: methods to check the layout of bytecode and backtraces against, and a way
    # to drop the JIT's code.
    module Bytecode
      class << self
        def location = caller_locations(0, 2).to_a.first
        def outer_location = location

        def with_probe(one, other = 2)
          (one / other) + "".size
        rescue ZeroDivisionError
          nil
        end

        # A TracePoint with a target makes the JITs drop all that they have compiled, and leaves no lasting cost.
        def discard_machine_code
          trace = TracePoint.new(:line, &:itself)
          trace.enable(target: method(:with_probe))
          trace.disable
          # Else each recording would leave a copy of the program's machine code behind.
          yjit = RubyVM.const_get(:YJIT) if RubyVM.const_defined?(:YJIT, false)
          yjit.code_gc if yjit.respond_to?(:code_gc) && yjit.enabled?
        end
      end
    end
  end
end
