# frozen_string_literal: true

module Rbsight
  module Integrations
    # Hands Active Support's notifications of queries and views to the recording.
    module Notifications
      # Subscribers are objects with `call`: a traced block has no frame, and its calls would show as the program's.
      class Queries
        DIALECTS = { postgresql: /postg|redshift|cockroach/i, mysql: /mysql|trilogy|maria/i, sqlite: /sqlite/i }.freeze

        def initialize
          @dialects = {}
        end

        def call(_name, start, finish, _id, payload)
          return unless Native.recording?

          Native.note_event(kind(payload), payload[:sql], dialect(payload[:connection]), start, finish)
        end

        private

        def kind(payload)
          return "cached_sql" if payload[:cached]

          payload[:name] == "SCHEMA" ? "schema_sql" : "sql"
        end

        def dialect(connection)
          adapter = connection.class
          @dialects[adapter] ||= DIALECTS.find { |_, names| names.match?(adapter.name) }&.first || :unknown
        end
      end

      # Templates, layouts, partials and collections.
      class Views
        NAMES = %w[template layout partial collection].map { "render_#{_1}.action_view" }.freeze

        def call(_name, start, finish, _id, payload)
          Native.note_event("view", payload[:identifier], nil, start, finish)
        end
      end

      def self.subscribe(notifications)
        return false unless notifications.respond_to?(:monotonic_subscribe) && notifications.notifier

        notifications.monotonic_subscribe("sql.active_record", Queries.new)
        Views::NAMES.each { notifications.monotonic_subscribe(_1, Views.new) }
      end
    end
  end
end
