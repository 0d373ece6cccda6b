# frozen_string_literal: true

require_relative "on_demand"
require_relative "requests"

module Rbsight
  # Rack middleware that labels requests by route, and profiles single ones on demand. See docs/web.md.
  class Rack
    # Options come as keywords, or as a Hash that may be filled until the middleware is built.
    def initialize(app, settings = {}, **options, &authorize)
      options = { authorize: authorize, **settings.to_h, **options }.compact
      @route = options.delete(:route)
      raise ArgumentError, "route must respond to call" unless @route.nil? || @route.respond_to?(:call)

      @on_demand = Integrations::OnDemand.new(**options)
      @app = app
      Integrations.enable(:web)
    end

    def call(env) = @on_demand.asked?(env) ? @on_demand.serve(env) { serve(env) } : serve(env)

    private

    def serve(env) = Integrations::Requests.serve(env) { call_app(env, _1) }

    def call_app(env, labels)
      pattern = @route&.call(env)
      return Native.call_under(labels, @app, :call, [env], nil) unless pattern

      Integrations::Requests.route(env, pattern.to_s) { Native.call_under(_1, @app, :call, [env], nil) }
    end
  end
end
