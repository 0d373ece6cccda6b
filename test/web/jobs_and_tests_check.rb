# frozen_string_literal: true

require_relative "../test_helper"
require_relative "shop"

class JobsAndTestsCheck < TestCase
  parallelize_me!

  def test_rails_tests_with_their_requests_and_jobs
    Shop.new(workspace)
    write("bin/rails", "APP_PATH = File.expand_path('config/application'); require 'rails/commands'")
    write("config/boot.rb", "")
    write("Rakefile", "require_relative 'config/application'; Rails.application.load_tasks")
    write("test/shop_test.rb", <<~RUBY)
      require_relative "../config/environment"
      require "rails/test_help"
      require "sidekiq"
      require "active_job/queue_adapters/sidekiq_adapter"
      Sidekiq.testing!(:inline)
      Sidekiq.logger.level = :error

      class MailJob
        include Sidekiq::Job
        def perform = Work.light
      end

      class QueuedJob < ImportJob
        self.queue_adapter = :sidekiq
      end

      class ShopTest < ActionDispatch::IntegrationTest
        test("lists") { 2.times { get "/users" }.then { assert_response :ok } }
        test("mails") { assert_equal 3, 3.times { MailJob.perform_async } }
        test("imports") { assert QueuedJob.perform_later }
      end
    RUBY
    result = assert_success rbsight("record", "--", *Shop::BUNDLE_EXEC, "ruby", "bin/rails", "test",
                                    env: Shop::ENVIRONMENT.merge("RAILS_ENV" => "test", "MT_NO_PLUGINS" => nil))

    assert_includes result.out, "3 runs, 3 assertions, 0 failures"
    assert_equal(%w[lists mails imports].to_h { ["ShopTest#test_#{_1}", 1] }, counts("test"))
    assert_equal({ "MailJob" => 3, "QueuedJob" => 1 }, counts("job"))
    assert_equal({ "GET /users" => 2 }, counts("route", label: { test: "ShopTest#test_lists" }))
    assert_includes json(saved, label: { job: "MailJob" }).names, "Work.light"
    assert_includes text(saved, :events, label: { test: "ShopTest#test_lists" }), "N+1? "
  end

  def test_sinatra_apps_under_a_map_keep_to_the_rack_specification
    write("app.rb", <<~RUBY)
      require "sinatra/base"
      require "rbsight/rack"
      class Users < Sinatra::Base
        set :host_authorization, permitted_hosts: []
        get("/:id") { params[:id] == "me" ? pass : "user" }
        get("/me") { stream { _1 << "me" } }
      end
      app = Rack::Builder.app { [Rack::Lint, Rbsight::Rack, Rack::Lint].each { use _1 }; map("/users") { run Users } }
      print %w[/users/1 /users/2 /users/me /other].map { Rack::MockRequest.new(app).get(_1).body }.join(",")
    RUBY
    result = assert_success rbsight("record", "--no-integrations", "--", *Shop::BUNDLE_EXEC, "ruby", "app.rb",
                                    env: Shop::ENVIRONMENT)

    assert_equal "user,user,me,Not Found: /other", result.out
    assert_equal({ "GET /users/:id" => 2, "GET /users/me" => 1, "(no route)" => 1 }, counts("route"))
  end

  private

  def counts(key, **filters) = json(saved, by: key, **filters).counts
end
