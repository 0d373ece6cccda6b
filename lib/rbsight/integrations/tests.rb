# frozen_string_literal: true

require_relative "wrapping"

module Rbsight
  module Integrations
    # Labels each example of Minitest and RSpec, with its setup and teardown, by `test` and `suite`.
    module Tests
      extend Wrapping

      OWN_FRAMES = %r{/rbsight/integrations/\w+\.rb:}

      class << self
        def wrap_minitest(test_class)
          wrap(test_class, :run) do |test, run, arguments, block|
            enter(run, arguments, block) { test_labels(test) }.tap { hide_frames(test) }
          end
        end

        def wrap_rspec(example_class)
          wrap(example_class, :run) do |example, run, arguments, block|
            enter(run, arguments, block) { example_labels(example).tap { exclude_frames(::RSpec.configuration) } }
          end
        end

        private

        def test_labels(test)
          suite = test.class.name || "(anonymous class)"
          { test: "#{suite}##{test.name}", suite: suite }
        end

        # A one-liner gets its description only by running.
        def example_labels(example)
          name = example.full_description
          name = "#{name.rstrip} at #{example.location}" if example.metadata[:description].to_s.empty?
          { test: name, suite: example.example_group.top_level_description }
        end

        def exclude_frames(settings)
          patterns = settings.backtrace_exclusion_patterns
          settings.backtrace_exclusion_patterns = patterns | [OWN_FRAMES] unless patterns.empty?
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
