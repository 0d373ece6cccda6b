# frozen_string_literal: true

module Rbsight
  module Diff
    # The textbook formulas that a comparison uses.
    module Statistics
      # The precision of the normal mixture over effect sizes. A small one lets a few pairs show a large effect.
      PRIOR = 0.25
      # The score of a change that has no error.
      CERTAIN = 1e6

      class << self
        def mean(values) = values.sum.fdiv(values.size)

        # The squared standard error of the mean.
        def mean_variance(values)
          middle = mean(values)
          values.sum { (_1 - middle)**2 }.fdiv(values.size * (values.size - 1))
        end

        # For values that are each made of so many random draws, or are exact where that is nil.
        def poisson_variances(values, draws)
          values.zip(draws).map { |value, count| count ? (value * value) / [count, 1].max.to_f : 0.0 }
        end

        # The two-sided p-value of Student's t, by its finite series. Without `freedom` it is that of the normal.
        def p_value(score, freedom)
          return Math.erfc(score / Math.sqrt(2)) unless freedom

          angle = Math.atan(score / Math.sqrt(freedom))
          cosine = Math.cos(angle)
          term = freedom.odd? ? cosine : 1.0
          sum = (freedom % 2).step(freedom - 2, 2).sum do |power|
            term.tap { term *= cosine * cosine * (power + 1) / (power + 2) }
          end
          1 - (freedom.odd? ? (angle + (Math.sin(angle) * sum)) * 2 / Math::PI : Math.sin(angle) * sum)
        end

        # A p-value for the t of `count` values that holds however often one looks. It is the inverse of the likelihood
        # ratio of t, averaged over effect sizes, which is a martingale; so Ville's inequality bounds it.
        def anytime_p_value(score, count)
          spread = (score**2) / (count - 1)
          rest = PRIOR / (count + PRIOR)
          [(((1 + (rest * spread)) / (1 + spread))**(count / 2.0)) / Math.sqrt(rest), 1.0].min
        end

        # The score at which the block's p-value falls to `risk`.
        def critical(risk) = (0.0..CERTAIN).bsearch { yield(_1) <= risk } || Float::INFINITY

        # Holm's method: the keys whose p-values are significant, with `risk` shared among all of them.
        def holm(p_values, risk)
          ranked = p_values.sort_by(&:last)
          ranked.take_while.with_index { |(_, p_value), rank| p_value * (ranked.size - rank) <= risk }.map(&:first)
        end
      end
    end
  end
end
