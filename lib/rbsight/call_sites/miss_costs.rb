# frozen_string_literal: true

module Rbsight
  module CallSites
    # Times what a cache miss and an invalidation cost on this Ruby, before any hook slows it down.
    module MissCosts
      CALLS = 400
      ROUNDS = 7

      # Answers as the others do, and keeps the program's own hooks out of the measurement.
      class Subject
        def answer = nil
        def singleton_method_added(_name) = nil # rubocop:disable Lint/MissingSuper
      end

      # A second class for a site to see.
      class Other < Subject; end

      # Answers only through method_missing.
      class Ghost
        def method_missing(_name) = nil # rubocop:disable Style/MissingRespondToMissing
      end

      # Gives an object a class of its own, and overrides nothing.
      module Trait; end

      BODY = proc {}

      class << self
        # Nanoseconds by name, as the profile stores them.
        def measured
          @measured ||= Array.new(ROUNDS) { round }.then do |rounds|
            rounds.first.to_h { |name, _| ["#{name}_ns", [rounds.map { _1[name] }.sort[ROUNDS / 2].round, 0].max] }
                  .freeze
          end
        end

        private

        def round
          hit = ask(Array.new(CALLS, Subject.new))
          fresh = Array.new(CALLS) { Subject.new }
          empty = time(fresh) { nil }
          { polymorphic_miss: ask([Subject.new, Other.new] * (CALLS / 2)) - hit,
            method_missing_miss: ask(Array.new(CALLS, Ghost.new)) - hit, **changes(fresh, empty),
            lookup_miss: ask(fresh) - hit }
        end

        def changes(fresh, empty)
          { singleton_class: time(fresh, &:singleton_class) - empty, mixin: time(fresh) { _1.extend(Trait) } - empty,
            definition: time(fresh) { _1.define_singleton_method(:own, &BODY) } - empty }
        end

        def ask(subjects) = time(subjects) { _1.answer } # rubocop:disable Style/SymbolProc -- that has no inline cache

        def time(subjects, &)
          start = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
          subjects.each(&)
          (Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond) - start).fdiv(subjects.size)
        end
      end
    end
  end
end
