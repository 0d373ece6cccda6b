# frozen_string_literal: true

raise LoadError, "rbsight/ruby_prof needs CRuby, as ruby-prof does" unless RUBY_ENGINE == "ruby"

if defined?(RubyProf::Profile)
  raise LoadError, "ruby-prof is already loaded: require rbsight/ruby_prof before it, or take it out of the Gemfile"
end

require_relative "../rbsight"

# The interface of ruby-prof 2, over rbsight's tracer. docs/migrating.md lists the differences.
module RubyProf
  # Of the interface that this follows.
  VERSION = "2.0.5"
  WALL_TIME = 0
  PROCESS_TIME = 1
  ALLOCATIONS = 2
  CLOCKS_PER_SEC = 1_000_000

  autoload :ProfileTask, File.join(__dir__, "ruby_prof/profile_task")
end

require_relative "ruby_prof/profile"
require_relative "ruby_prof/multi_printer"
require_relative "ruby_prof/rack"

# The script's own `require "ruby-prof"` must load nothing, whether or not that gem is installed.
printers = %w[abstract call_info call_stack call_tree dot flame_graph flat graph graph_html multi]
parts = %w[call_tree call_tree_visitor exclude_common_methods measurement method_info profile rack task thread version]
$LOADED_FEATURES.push("ruby-prof.rb", *parts.map { "ruby-prof/#{_1}.rb" },
                      *printers.map { "ruby-prof/printers/#{_1}_printer.rb" })
# Tools such as test-prof ask RubyGems for its version.
if defined?(Gem.loaded_specs)
  Gem.loaded_specs["ruby-prof"] ||= Gem::Specification.new("ruby-prof", RubyProf::VERSION).tap { _1.activated = true }
end
$LOAD_PATH.unshift(File.join(__dir__, "ruby_prof/load_path"))
