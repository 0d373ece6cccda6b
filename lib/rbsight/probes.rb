# frozen_string_literal: true

module Rbsight
  # Methods with known frames and known calls. The extension checks the VM's layout in one and times the others.
  module Probes
    CALLS = 32 # CALLS_PER_RUN in record/trace_costs.c

    class << self
      def layout = Native.check_layouts
      def nothing(number) = number

      # Unrolled, since a loop would add calls of its own.
      { ruby_calls: "nothing(number)", c_calls: "number.itself", operators: "number + 1" }.each do |name, call|
        class_eval("def #{name}(number)\n#{"number = #{call}\n" * CALLS}end", __FILE__, __LINE__) # rubocop:disable Style/DocumentDynamicEvalDefinition
      end
    end
  end
  private_constant :Probes

  Probes.layout
end
