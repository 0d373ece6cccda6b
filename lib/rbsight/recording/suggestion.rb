# frozen_string_literal: true

module Rbsight
  module Recording
    # Words the error for a mistyped name.
    module Suggestion
      class << self
        def unknown(what, given, known)
          close = closest(given.to_s, known.map(&:to_s))
          advice = close ? "Did you mean #{close}?" : "Choose from: #{known.join(", ")}."
          "unknown #{what} #{given.to_s.inspect}. #{advice}"
        end

        # The one of `known` that `given` spells, in any letter case. Labels may differ only in that.
        def pick(what, given, known)
          known.find { _1.to_s == given.to_s } || known.find { _1.to_s.b.casecmp?(given.to_s.b) } or
            raise ArgumentError, unknown(what, given, known)
        end

        def closest(given, known)
          require "did_you_mean"
          text = given.dup.force_encoding(Encoding::UTF_8).scrub
          DidYouMean::SpellChecker.new(dictionary: known).correct(text).first ||
            known.find { _1.chars.sort == text.downcase.chars.sort }
        rescue LoadError
          nil
        end
      end
    end
  end
end
