# frozen_string_literal: true

require "rails"
require "action_controller/railtie"
require "action_view/railtie"
require "active_job/railtie"
require "active_record/railtie"
require "rbsight/railtie" if ENV["SHOP_SECRET"]

module Shop
  class Application < Rails::Application
    config.load_defaults Rails::VERSION::STRING.to_f
    config.root = File.dirname(__dir__)
    config.eager_load = Rails.env.production?
    config.enable_reloading = false
    config.secret_key_base = "0" * 64
    config.logger = ActiveSupport::Logger.new(File::NULL)
    config.hosts.clear
    config.active_job.queue_adapter = :inline
    config.active_record.maintain_test_schema = false
    config.yjit = ENV["SHOP_YJIT"] == "1"
    config.exceptions_app = routes
    config.rbsight.update(secret: ENV.fetch("SHOP_SECRET"), keep: 5) if ENV["SHOP_SECRET"]
  end
end
