# frozen_string_literal: true

require_relative "wrapping"

module Rbsight
  module Integrations
    # Labels each example of Minitest and RSpec, with its setup and teardown, by `test`, `suite` and `location`.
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

        def wrap_rspec_group(group_class)
          %i[run_before_context_hooks run_after_context_hooks].all? do |name|
            wrap(group_class.singleton_class, name) do |group, run, arguments, block|
              exclude_frames(::RSpec.configuration)
              call_under(Native.encode_labels({ suite: group.top_level_description }), run, arguments, block)
            end
          end
        end

        private

        def test_labels(test)
          suite = test.class.name || "(anonymous class)"
          { test: "#{suite}##{test.name}", suite:, location: location_of(test.class, test.name) }.compact
        end

        def location_of(test_class, name)
          place = test_class.instance_method(name).source_location if test_class.method_defined?(name)
          place && "#{relative(place[0])}:#{place[1]}"
        end

        def relative(file) = file.b.delete_prefix("#{Dir.pwd}/".b).delete_prefix("./").force_encoding(file.encoding)

        # A one-liner gets its description only by running.
        def example_labels(example)
          name = example.full_description
          if example.metadata[:description].to_s.empty?
            name = "#{name.rstrip} at #{example.location}"
          elsif ambiguous?(name)
            name = "#{name} #{example.id}"
          end
          { test: name, suite: example.example_group.top_level_description, location: relative(example.location) }
        end

        # Among all that are loaded, so that an example's name does not depend on the order.
        def ambiguous?(description)
          @descriptions ||= ::RSpec.world.all_examples.map(&:full_description).tally
          @descriptions.fetch(description, 0) > 1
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
