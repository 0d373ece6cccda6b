# frozen_string_literal: true

module Rbsight
  module Recording
    # Methods with known frames and known calls. The extension checks the VM's layout in one and times the others.
    module Probes
      BLOCK = proc {}
      @left = @right = nil

      # Each timed probe makes six calls (CALLS_PER_RUN in trace/overhead.c). Most alternate between two callees, as
      # real code does, and are unrolled, since a loop would add calls of its own.
      # rubocop:disable-next Style/Semicolon, Naming/PredicateMethod
      class << self
        attr_reader :left, :right

        define_method(:this) { |one| one }
        define_method(:that) { |one| one }

        def layout = Native.check_layouts
        def nothing(one) = one
        def nor(one) = one
        def ruby_calls(one) = (nothing(one); nor(one); nothing(one); nor(one); nothing(one); nor(one))
        def c_calls(one) = (one.itself; one.pred; one.itself; one.pred; one.itself; one.pred)
        def operators(one) = (_ = one + 1; _ = one < 2; _ = one + 1; _ = one < 2; _ = one + 1; one < 2)
        def builtins(one) = (one.zero?; one.abs; one.zero?; one.abs; one.zero?; one.abs)
        def attributes(_one) = (left; right; left; right; left; right)
        def blocks(_one) = (yield; yield; yield; yield; yield; yield)
        def defined_calls(one) = (this(one); that(one); this(one); that(one); this(one); that(one))
      end
    end

    # From Ruby 3.4 on, a GC empties the call cache that the check looks at.
    was_disabled = GC.disable
    Probes.layout
    GC.enable unless was_disabled
  end
end
