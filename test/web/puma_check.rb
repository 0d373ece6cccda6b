# frozen_string_literal: true

require_relative "../test_helper"
require_relative "shop"

class PumaCheck < TestCase
  parallelize_me!

  RECORD = [*Workspace::RBSIGHT, "record", "-q"].freeze
  # Each path's route and status.
  PATHS = { "/users" => ["GET /users", 200], "/users/1" => ["GET /users/:id", 200],
            "/users/2.json" => ["GET /users/:id", 200], "/items/big" => ["GET /items/:id", 200],
            "/items/small" => ["GET /items/:slug", 200], "/stream" => ["GET /stream", 200],
            "/live" => ["GET /live", 200], "/failing" => ["GET /failing", 200], "/import" => ["GET /import", 200],
            "/old/3" => ["GET /old/:id", 301], "/missing/7" => ["(no route)", 404],
            "/shops/acme/admin/reports/2020" => ["GET /shops/:shop/admin/reports/:year", 200],
            "/shops/acme/admin/missing" => ["(no route)", 404] }.freeze
  SERVERS = { threads: [], preloaded_workers: %w[-w 2 --preload], separate_workers: %w[-w 2 -C separate.rb] }.freeze
  WORK = { "/items/:id" => "heavy", "/stream" => "streamed", "/live" => "live", "/import" => "imported" }.freeze
  CLIENTS = 3

  def shop = @shop ||= Shop.new(workspace)

  SERVERS.each do |name, flags|
    define_method(:"test_an_unchanged_app_is_labelled_with_#{name}") do
      write("separate.rb", "load 'config/puma.rb'; preload_app! false")
      shop.serve(*flags, prefix: [*RECORD, "--"], env: { "SHOP_YJIT" => "1" }) do
        statuses = Array.new(CLIENTS) { Thread.new { PATHS.keys.map { shop.get(_1).code.to_i } } }.map(&:value)

        assert_equal [PATHS.values.map(&:last)] * CLIENTS, statuses
      end
      assert_routes saved
      assert_events saved
      assert_equal flags.empty? ? 1 : 3, json(saved)["processes"].map { _1["pid"] }.uniq.size
    end
  end

  def test_the_endpoints_that_invalidate_caches_after_the_warm_up
    paths = %w[/users /users/1 /decorate]
    # A request ends the warm-up, which no fixed time could do on a busy machine.
    write("config/initializers/warm_up.rb", <<~RUBY)
      Rbsight.pause
      Rails.application.routes.append { get "/warm", to: ->(_) { Rbsight.resume || [200, {}, []] } }
    RUBY
    shop.serve("-t", "1:1", prefix: [*RECORD, "--mode", "sites", "--after", "1ms", "--"]) do
      [*paths * 2, "/warm", *paths * 5].each { assert_equal "200", shop.get(_1).code }
    end
    by_route = json(saved, by: "route")["by"].to_h { [_1["value"], _1.values_at("count", "total_invalidations")] }

    assert_equal({ "GET /users" => [5, 0], "GET /users/:id" => [5, 0], "GET /decorate" => [5, 5] },
                 by_route.slice("GET /users", "GET /users/:id", "GET /decorate"))
    assert_match(/pages_controller.rb:\d+/, text(saved, :sites, label: { route: "GET /decorate" }))
  end

  def test_requests_on_demand
    shop.serve(env: { "SHOP_SECRET" => "s3cret", "SHOP_YJIT" => "1" }) do
      shop.get("/users", "X-Rbsight" => "sample", "X-Rbsight-Secret" => "wrong")
      shop.get("/users", asking("trace"))

      assert_empty profiles
      assert_includes shop.log, "trace mode would turn YJIT off"
      { "/stream" => "streamed", "/live" => "live", "/template" => "templated" }.each do |path, work|
        assert_equal [work], work_in(on_demand(path, "sample"))
      end
      assert_equal([10], json(on_demand("/users", "sample"))["events"].select { _1["n_plus_one"] }.map { _1["count"] })
      assert_equal ["heavy"], work_in(on_demand("/heavy", "memory"))
      assert_alone
      assert_equal 5, profiles.size
    end
  end

  private

  def asking(mode) = { "X-Rbsight" => mode, "X-Rbsight-Secret" => "s3cret" }
  def profiles = Dir[path("tmp/rbsight/*.rbsight")]
  def work_in(profile, **filters) = json(profile, **filters).names.filter_map { _1[/\AWork\.(\w+)/, 1] }.uniq

  def seen(response)
    [response.code, response.to_hash.except("x-request-id", "x-runtime", "x-rbsight-profile"), response.body]
  end

  def next_profile
    before = shop.log.scan("rbsight: saved").size
    yield
    shop.await { shop.log.scan("rbsight: saved").size > before }
    Rbsight::Profile.load(profiles.last)
  end

  def on_demand(path, mode) = next_profile { assert_equal seen(shop.get(path)), seen(shop.get(path, asking(mode))) }

  def assert_alone
    profile = next_profile do
      host = Thread.new { shop.get("/meet?as=host", asking("sample")) }
      shop.await { File.exist?(path("host-waits")) }

      assert_equal %w[heavy light], [shop.get("/meet", asking("sample")).body, host.value.body]
    end

    assert_equal ["light"], work_in(profile)
    assert_includes shop.log, "another request is being profiled"
  end

  def assert_routes(profile)
    assert_equal(PATHS.values.map(&:first).tally.transform_values { _1 * CLIENTS }, json(profile, by: "route").counts)
    assert_equal({ "ImportJob" => CLIENTS }, json(profile, by: "job").counts)
    WORK.each { |route, work| assert_equal [work], work_in(profile, label: { route: "GET #{route}" }) }
    assert_empty json(profile).names.grep(/Rbsight|_html_erb/)
    assert_equal 1, json(profile).names.count("app/views/users/index.html.erb")
  end

  def assert_events(profile)
    events = json(profile, label: { route: "GET /users" })["events"]
    suspects = events.select { _1["n_plus_one"] }.map { _1.values_at("name", "file", "line", "count") }

    assert_equal [['SELECT "posts".* FROM "posts" WHERE "posts"."user_id" = ?',
                   path("app/views/users/_user.html.erb"), 2, 10 * CLIENTS]], suspects
    assert_includes events.map { _1["name"] }, 'SELECT "users".* FROM "users" WHERE (name <> ?) AND "users"."id" IN (?)'
    assert_equal([[path("app/views/users/index.html.erb"), 3, 10 * CLIENTS]],
                 events.select { _1["name"].end_with?("_user.html.erb") }.map { _1.values_at("file", "line", "count") })
  end
end
