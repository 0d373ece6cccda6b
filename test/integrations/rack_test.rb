# frozen_string_literal: true

require_relative "../test_helper"
require "minitest/mock"
require_relative "../../lib/rbsight/rack"

class RackTest < TestCase
  ASK = { "HTTP_X_RBSIGHT" => "sample", "HTTP_X_RBSIGHT_SECRET" => "s3cret" }.freeze

  # A body that has only the methods that it is given.
  def self.body(**methods) = Class.new { methods.each { |name, code| define_method(name, &code) } }.new

  def setup = @errors = StringIO.new

  def test_requests_are_labelled_and_counted_by_route
    app = middleware(route: ->(env) { "/users/:id" if env["PATH_INFO"].start_with?("/users/") })
    profile = Rbsight.profile do
      [%w[GET /users/1], %w[GET /users/2], %w[MADE-UP /users/3], %w[GET /other]].each do |verb, path|
        serve(app, { "REQUEST_METHOD" => verb, "PATH_INFO" => path })
      end
    end

    assert_equal({ "GET /users/:id" => 2, "OTHER /users/:id" => 1, "(no route)" => 1 },
                 json(profile, by: "route").counts)
  end

  def test_the_response_only_gains_the_name_of_its_profile
    response = [200, {}.freeze, ["a"].freeze].freeze
    env = { "rack.errors" => @errors, **ASK }
    app = middleware(->(_) { response }, secret: "s3cret")
    status, headers, body = app.call(env)

    assert_same response, app.call({})
    assert_equal [200, ["x-rbsight-profile"], ["a"]], [status, headers.keys, body]
    assert_includes @errors.string, "/#{headers.fetch("x-rbsight-profile")}"
    assert_equal ["rack.errors", *ASK.keys], env.keys
  end

  def test_a_body_answers_to_what_the_real_one_does
    names = %i[each call to_ary to_path]
    names.each do |name|
      real = RackTest.body(name => ->(*) { [name] })
      body = middleware(->(_) { [200, {}, real] }).call({}).last

      assert_equal([name], names.select { body.respond_to?(_1) })
      assert_equal [name], name == :call ? body.call(nil) : body.public_send(name) { nil }
    end
  end

  def test_on_demand_is_off_without_the_right_secret_and_consent
    guesses = ["s3cre", "s3crets3cret", "S3cret", "\xFF", nil].map { ASK.merge("HTTP_X_RBSIGHT_SECRET" => _1) }
    [[{}, ASK], *[{ secret: "s3cret" }].product([*guesses, ASK.except("HTTP_X_RBSIGHT")]),
     [{ authorize: proc { false } }, ASK], [{ secret: "other", authorize: proc { true } }, ASK],
     [{ secret: "s3cret", authorize: proc { raise "down" } }, ASK]].each do |options, env|
      assert_equal "ok", serve(middleware(**options), env)
    end
    assert_empty files
    assert_equal "rbsight: this request is not profiled, as authorize raised RuntimeError: down\n", @errors.string
  end

  def test_bad_options_are_refused_at_boot
    [{ secret: " " }, { secret: 1 }, { keep: 0 }, { authorize: true }, { route: "/" }, { secrets: "a" }].each do |bad|
      assert_raises(ArgumentError) { middleware(**bad) }
    end
    refute_includes middleware(secret: "s3cret").inspect, "s3cret"
  end

  def test_only_the_newest_files_are_kept
    write("profiles/mine.rbsight", "")
    app = Rbsight::Rack.new(->(_) { [200, {}, []] }, folder: path("profiles"), keep: 2) { true }
    4.times { serve(app, ASK) }

    assert_equal [path("profiles/mine.rbsight"), *@errors.string.scan(/saved (.*)/).flatten.last(2)], files
  end

  def test_a_profile_has_only_its_request_with_the_streamed_body
    assert_success ruby(<<~RUBY, "-rrbsight/rack", "-r", File.expand_path("../programs/sample/spin.rb", __dir__))
      %w[own other streamed fibered closing].each { Object.define_method(_1) { 9.times { +"" }; spin(0.02) } }
      JOBS, DONE = Queue.new, Queue.new
      Thread.new { loop { DONE << JOBS.pop.call } }
      class Stream
        def each = [streamed, Fiber.new { fibered }.resume]
        def close = closing
      end
      app = Rbsight::Rack.new(lambda do |env|
        next [200, {}, [other]] if env["other"]

        (JOBS << -> { app.call(env.slice("HTTP_X_RBSIGHT", "rack.errors").merge("other" => true)); other }) && DONE.pop
        own
        [200, {}, Stream.new]
      end, folder: "profiles", allow_jit_off: true) { true }
      %w[sample trace memory sites].each do |mode|
        body = app.call({ "HTTP_X_RBSIGHT" => mode, "rack.errors" => $stdout }).last
        body.each {}
        body.close
      end
    RUBY
    found = files.map { Rbsight::Profile.load(_1) }.to_h do |profile|
      names = profile.mode == :sites ? profile.sites.select { _1.calls.positive? }.map(&:name) : json(profile).names
      [profile.mode, %w[own other streamed fibered closing] & names.map { _1.to_s.delete_prefix("Object#") }]
    end

    assert_equal(%i[sample trace memory sites].to_h { [_1, %w[own streamed fibered closing]] }, found)
  end

  def test_a_request_is_served_whatever_keeps_it_from_being_profiled
    app = middleware(secret: "s3cret")

    assert_equal "ok", serve(app, ASK.merge("HTTP_X_RBSIGHT" => "tracee"))
    assert_equal "ok", serve(app, ASK.merge("HTTP_X_RBSIGHT" => "max_nodes=1000000000"))
    assert_equal "ok", serve(middleware(secret: "s3cret", folder: write("file", "")), ASK)
    profile = Rbsight.profile { assert_equal "ok", serve(app, ASK) }

    assert_match(/Did you mean trace\?\n.*unknown setting.*\n.*not saved.*\n.*a recording is running/, @errors.string)
    assert_includes json(profile, by: "request")["by"].map { _1["value"] }, @errors.string[/request=(\S+)/, 1]
    assert_empty files
  end

  def test_the_recording_ends_however_the_request_does
    assert_raises(IOError) { serve(middleware(->(_) { raise IOError }, secret: "s3cret"), ASK) }
    catch(:async) { serve(middleware(->(_) { throw :async }, secret: "s3cret"), ASK) }
    app = middleware(->(_) { [200, {}, RackTest.body(each: -> {})] }, secret: "s3cret")
    env = { "rack.errors" => @errors, "rack.response_finished" => [], **ASK }
    app.call(env)
    env["rack.response_finished"].each { _1.call(env, 200, {}, nil) }

    assert_equal [false, 3], [Rbsight.recording?, files.size]

    app.call(env)
    later = Process.clock_gettime(Process::CLOCK_MONOTONIC) + 61
    Process.stub(:clock_gettime, later) { app.call({}) }

    assert_equal [false, 4], [Rbsight.recording?, files.size]
  end

  def test_tracing_is_refused_under_a_jit_unless_allowed
    result = assert_success ruby(<<~RUBY, "--yjit", "-rrbsight/rack")
      [%w[trace], %w[sites], %w[sample], %w[trace allowed]].each do |mode, allowed|
        Rbsight::Rack.new(->(_) { [200, {}, []] }, allow_jit_off: allowed) { true }.call({ "HTTP_X_RBSIGHT" => mode })
      end
    RUBY

    assert_equal %w[trace sites], result.err.scan(/(\w+) mode would turn YJIT off/).flatten
    assert_equal(%i[sample trace], Dir[path("tmp/rbsight/*")].map { Rbsight::Profile.load(_1).mode })
  end

  private

  def middleware(app = ->(_) { [200, {}, ["ok"]] }, **options)
    Rbsight::Rack.new(app, folder: path("profiles"), **options)
  end

  def serve(app, env) = app.call({ "rack.errors" => @errors, **env }).last.to_enum.to_a.join
  def files = Dir[path("profiles/*")]
end
