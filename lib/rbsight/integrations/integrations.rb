# frozen_string_literal: true

module Rbsight
  # Labels the work of frameworks by wrapping a few of their methods. Nothing more than this file is loaded until the
  # program defines one of the modules below, so that it costs a program without them nothing.
  module Integrations
    # For each group, the modules to wait for: [the file and module of ours that wraps it, its method that does].
    GROUPS = {
      servers: { "Puma::Configuration::ConfigMiddleware" => %w[requests Requests wrap_entrance],
                 "Rails::Engine" => %w[requests Requests wrap_entrance],
                 "Sinatra::Base" => %w[requests Requests wrap_entrance] },
      web: { "ActionDispatch::Routing::RouteSet::Dispatcher" => %w[routers Routers wrap_rails_endpoint],
             "ActionDispatch::Routing::Mapper::Constraints" => %w[routers Routers wrap_rails_endpoint],
             "ActionController::Live" => %w[routers Routers wrap_live_thread],
             "Sinatra::Base" => %w[routers Routers wrap_sinatra],
             "Rails::Initializable::Initializer" => %w[initializers Initializers wrap_rails],
             "ActiveJob::Execution" => %w[jobs Jobs wrap_active_job],
             "Sidekiq::Middleware::Chain" => %w[jobs Jobs wrap_sidekiq],
             "ActiveSupport::Notifications" => %w[notifications Notifications subscribe] },
      tests: { "Minitest::Test" => %w[tests Tests wrap_minitest],
               "RSpec::Core::Example" => %w[tests Tests wrap_rspec],
               "RSpec::Core::ExampleGroup" => %w[tests Tests wrap_rspec_group] }
    }.freeze

    @groups = []
    @awaited = {}

    class << self
      # Wraps what is loaded now, and the rest as it loads.
      def enable(*groups)
        added = groups - @groups
        @groups += added
        added.each { |group| GROUPS.fetch(group).each { |name, hook| (@awaited[name] ||= []) << hook } }
        Native.await_modules(@awaited, self)
        @awaited.dup.each_key { |name| loaded(name)&.then { defined(name, _1) } }
      end

      # From this copy of rbsight: `rbsight record` may have loaded it before the program asks for its Gemfile's.
      def load(file) = require_relative(file)

      # A hook gives a false value while the module lacks its method, as another file may add that.
      def defined(name, mod)
        hooks = @awaited.delete(name) or return
        waiting = hooks.reject do |file, owner, hook|
          load(file)
          const_get(owner, false).public_send(hook, mod)
        end
        @awaited[name] = waiting if waiting.any?
      rescue ScriptError, StandardError => e
        $stderr.write("rbsight: the work of #{name} is not labelled: #{e.message.lines.first.to_s.chomp}\n")
      end

      private

      # Without setting off an autoload.
      def loaded(name)
        name.split("::").reduce(_ = Object) do |scope, part|
          there = scope&.const_defined?(part, false) && !scope.autoload?(part, false)
          case (mod = there ? scope&.const_get(part, false) : nil)
          when Module then mod
          end
        end
      end
    end
  end
end
