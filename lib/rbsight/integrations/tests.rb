# frozen_string_literal: true

require_relative "wrapping"

module Rbsight
  module Integrations
    # Labels each example of Minitest and RSpec, with its setup and teardown, by `test` and `suite`.
    module Tests
      extend Wrapping

      OWN_FRAMES = %r{\A#{Regexp.escape(__dir__.to_s)}/}

      class << self
        def wrap_minitest(test_class)
          wrap(test_class, :run) do |test, run, arguments, block|
            suite = test.class.name || "(anonymous class)"
            enter({ test: "#{suite}##{test.name}", suite: suite }, run, arguments, block).tap { hide_frames(test) }
          end
        end

        def wrap_rspec(example_class)
          wrap(example_class, :run) do |example, run, arguments, block|
            hidden = ::RSpec.configuration.backtrace_exclusion_patterns
            hidden << OWN_FRAMES unless hidden.empty? || hidden.include?(OWN_FRAMES)
            suite = example.example_group.top_level_description
            enter({ test: example_name(example), suite: suite }, run, arguments, block)
          end
        end

        private

        # A one-liner gets its description only by running.
        def example_name(example)
          name = example.full_description
          example.metadata[:description].to_s.empty? ? "#{name.rstrip} at #{example.location}" : name
        end

        # A failure is printed with its backtrace, which must be as it is unprofiled.
        def hide_frames(test)
          test.failures.each do |failure|
            error = failure.respond_to?(:error) ? failure.error : failure
            lines = error.backtrace
            lines.reject! { OWN_FRAMES.match?(_1.b) } unless lines.nil? || lines.frozen?
          end
        end
      end
    end
  end
end
