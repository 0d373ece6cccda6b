# frozen_string_literal: true

require_relative "requests"

module Rbsight
  module Integrations
    # Hears from Rails and Sinatra which route has taken a request.
    module Routers
      extend Wrapping

      @patterns = {}.compare_by_identity

      class << self
        # A Dispatcher runs a controller. Constraints guard either a Dispatcher, or a redirect or mounted app.
        def wrap_rails_endpoint(endpoint_class)
          Requests.expect_routes
          guards = endpoint_class.method_defined?(:constraints)
          wrap_handler(endpoint_class, :serve) do |endpoint, serve, request|
            env = request.env
            # The page for an exception may be routed too, but is part of the request that failed.
            labels = Requests.labels_of(env) if env["action_dispatch.exception"]
            labels ||= Wrapping::NO_LABELS if guards && endpoint.dispatcher?
            labels ? call_under(labels, serve, [request]) : serve_route(env, serve, [request], guards)
          end
        end

        # A streaming controller runs its action on another thread.
        def wrap_live_thread(live)
          wrap(live, :new_controller_thread) do |_, start, arguments, action|
            labels = Native.current_labels
            call_under(Wrapping::NO_LABELS, start, arguments,
                       proc { Native.call_under(labels, action, :call, [], nil) })
          end
        end

        # Sinatra leaves a route by throwing, to answer or to pass.
        def wrap_sinatra(base)
          Requests.expect_routes
          wrap(base, :route_eval) do |app, evaluate, arguments, block|
            env = app.env
            pattern = env["sinatra.route"].to_s.partition(" ").last
            Requests.route(env, pattern, root: env["SCRIPT_NAME"]) { call_under(_1, evaluate, arguments, block) }
          end
        end

        private

        def serve_route(env, serve, arguments, mounts)
          response = Requests.route(env, rails_pattern(env), mounts: mounts) { call_under(_1, serve, arguments) }
          Requests.pass(env) if passes?(response)
          response
        end

        def passes?(response)
          return false unless response.is_a?(Array) && response[0] == 404

          (response[1]["x-cascade"] || response[1]["X-Cascade"]) == "pass"
        end

        # Rails 8.1 tells the route, 7.1 its pattern, and older ones only its action.
        def rails_pattern(env)
          route = env["action_dispatch.route"]
          @patterns.clear if @patterns.size > Requests::MAX_CACHED
          return @patterns[route] ||= route.path.spec.to_s.delete_suffix("(.:format)").freeze if route

          env["action_dispatch.route_uri_pattern"]&.delete_suffix("(.:format)") || action_of(env)
        end

        def action_of(env)
          controller, action = env["action_dispatch.request.path_parameters"].to_h.values_at(:controller, :action)
          controller ? "/#{controller}##{action}" : "/(mounted app)"
        end
      end
    end
  end
end
