# frozen_string_literal: true

module Rbsight
  # Puts Rbsight::Rack first among a Rails app's middleware, with the options in `config.rbsight`.
  class Railtie < ::Rails::Railtie
    config.rbsight = ::ActiveSupport::OrderedOptions.new

    initializer "rbsight.middleware" do |app|
      app.config.rbsight.folder ||= app.root.join("tmp/rbsight").to_s
      app.config.middleware.insert_before(0, Rack, app.config.rbsight)
    end
  end

  # A job's process may never build the middleware.
  Integrations.enable(:web)
end
