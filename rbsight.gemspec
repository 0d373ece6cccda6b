# frozen_string_literal: true

Gem::Specification.new do |spec|
  spec.name = "rbsight"
  # Read, not required: Bundler evaluates this file in processes that may have another copy of rbsight preloaded.
  spec.version = File.read(File.join(__dir__, "lib/rbsight/version.rb"), encoding: "UTF-8")[/VERSION = "([^"]+)"/, 1]
  spec.authors = ["The rbsight authors"]
  spec.summary = "A low-overhead profiler for CRuby"
  spec.description = "Records what a Ruby program calls and where its time goes, with a C core, " \
                     "on stock CRuby and with no change to the program."
  spec.license = "MIT"
  spec.required_ruby_version = ">= 3.1"
  spec.metadata["rubygems_mfa_required"] = "true"

  patterns = %w[lib/**/*.{rb,js,css,html,erb} ext/**/*.{c,h,inc,rb,java} exe/* sig/**/*.{rbs,yaml} docs/**/*.* README.md
                CHANGELOG.md LICENSE]
  spec.files = Dir.glob(patterns, base: __dir__)
  spec.bindir = "exe"
  spec.executables = ["rbsight"]
  spec.extensions = ["ext/rbsight/extconf.rb"]

  # CRuby's private headers. Only extconf.rb loads this gem.
  spec.add_dependency "datadog-ruby_core_source", ">= 3.5.6"
end
