# frozen_string_literal: true

module Rbsight
  module Diff
    # Student's t distribution.
    module Student
      class << self
        # The value that chance exceeds, either way, with this probability. Without `freedom` it is the normal one.
        def critical(probability, freedom = nil) = (0.0..1e6).bsearch { tails(_1, freedom) <= probability } || 1e6

        private

        # The finite series for whole degrees of freedom, in the cosine of an angle.
        def tails(value, freedom)
          return Math.erfc(value / Math.sqrt(2)) unless freedom

          angle = Math.atan(value / Math.sqrt(freedom))
          cosine = Math.cos(angle)
          term = freedom.odd? ? cosine : 1.0
          sum = (freedom % 2).step(freedom - 2, 2).sum do |power|
            term.tap { term *= cosine * cosine * (power + 1) / (power + 2) }
          end
          1 - (freedom.odd? ? (angle + (Math.sin(angle) * sum)) * 2 / Math::PI : Math.sin(angle) * sum)
        end
      end
    end
  end
end
