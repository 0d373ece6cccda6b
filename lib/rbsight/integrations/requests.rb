# frozen_string_literal: true

require_relative "body"
require_relative "wrapping"

module Rbsight
  module Integrations
    # Labels requests by `route`. A router names the route only part of the way in, so the way there and back has one
    # value for all requests. Each request is counted and timed once, as it returns, under the route that answered it.
    # The sampler then moves its samples of the way there and back to that route.
    module Requests
      extend Wrapping

      # `labels` are those of the last route that took the request. `mount` is the pattern of the one that it is in.
      State = Struct.new(:labels, :mount)
      KEY = "rbsight.request"
      MIDDLEWARE = Native.encode_labels({ route: "(middleware)" })
      NO_ROUTE = Native.encode_labels({ route: "(no route)" })
      # A client can make up others.
      VERBS = %w[GET HEAD POST PUT PATCH DELETE OPTIONS].to_h { [_1, _1] }.freeze
      MAX_CACHED = 2000

      @labels = {}

      class << self
        def expect_routes = @routed = true

        def wrap_entrance(app_class)
          wrap_handler(app_class, :call) { |_, call, env| serve(env) { call_under(_1, call, [env]) } }
        end

        # Yields the labels to call the app under. Of several entrances, the outermost has the request.
        def serve(env)
          return yield(Wrapping::NO_LABELS) if !env.is_a?(Hash) || env.frozen? || env[KEY]

          state = env[KEY] = State.new
          start = Native.start_entry
          begin
            response = yield(@routed ? MIDDLEWARE : NO_ROUTE)
          ensure
            env.delete(KEY)
            Native.count_entry(state.labels || NO_ROUTE)
            Native.end_entry(state.labels || NO_ROUTE, start, true)
          end
          ready?(response) ? response : Body.wrap(response, state.labels || NO_ROUTE)
        end

        # Yields the labels of a route that has taken the request. `mounts` says that it may lead to another router.
        def route(env, pattern, root: nil, mounts: false)
          state = env[KEY] or return yield(Wrapping::NO_LABELS)
          mount = state.mount
          pattern = join(mount || root, pattern)
          state.labels = labels_for(VERBS.fetch(env["REQUEST_METHOD"], "OTHER"), pattern)
          state.mount = pattern if mounts
          yield state.labels
        ensure
          state&.mount = mount
        end

        def pass(env) = env[KEY]&.labels = nil
        def labels_of(env) = env[KEY]&.labels

        private

        # Most bodies are in memory, and wrapping them would cost more than sending them does.
        def ready?(response) = response.is_a?(Array) && response[2].respond_to?(:to_ary)

        def join(mount, pattern)
          return pattern if mount.nil? || mount.empty? || mount == "/"

          pattern == "/" ? mount : mount.b + pattern.b
        end

        def labels_for(verb, pattern)
          @labels.clear if @labels.size > MAX_CACHED
          (@labels[pattern] ||= {})[verb] ||= Native.encode_labels({ route: "#{verb} #{pattern}" })
        end
      end
    end
  end
end
