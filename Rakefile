# frozen_string_literal: true

# The tasks are in rakelib/. `bin/rake -T` lists them.
require_relative "rakelib/support/gem_set"

GemSet.export_development

task default: %w[test:core test]
