# frozen_string_literal: true

require_relative "live_case"
require_relative "stand_in"
require_relative "../programs/sample/spin"
require_relative "../../lib/rbsight/profile"
%w[pyroscope sender series].each { require_relative "../../lib/rbsight/fleet/#{_1}" }

class PushTest < LiveCase
  Pyroscope = Rbsight.const_get(:Pyroscope)
  Sender = Rbsight.const_get(:Sender)
  Series = Rbsight.const_get(:Series)
  PASSWORD = "s3cr/et"
  TOKEN = ["alice:#{PASSWORD}"].pack("m0")

  def self.profile = @profile ||= Rbsight.profile { Rbsight.label(route: "/", request: "a1") { spin(0.01) } }

  def teardown = [@sender, @server].compact.each(&:close)
  def serve(&) = @server = StandIn.new(&)
  def complaints = @complaints ||= []

  def add_periods(numbers, profile = PushTest.profile)
    FileUtils.mkdir_p(path("profiles"))
    numbers.each { profile.save(path(format("profiles/period-20260101T000000.%06dZ-1.rbsight", _1))) }
  end

  def new_sender(timeout: 60)
    Sender.new(path("profiles"), Pyroscope.new(@server.url, Series.new("shop", []), timeout:)) { complaints << _1 }
  end

  def sender(...) = @sender ||= new_sender(...)
  def counts = [sender.sent, sender.dropped, sender.waiting]

  def test_a_request_has_what_the_ingest_api_asks_for
    add_periods([1])
    url = "#{serve.url.sub("//", "//alice:s3cr%2Fet@")}/prefix/"
    result = rbsight("push", "--once", "--name", "my.shop", "--label", "env=a b&é=", "--tenant", "team",
                     env: { "RBSIGHT_PYROSCOPE_URL" => url })
    assert_equal "rbsight: pushed 1 profile to #{@server.url}, dropped 0\n", assert_success(result).err

    request, = @server.requests
    assert_equal ["/prefix/ingest", "my.shop", { "host" => Socket.gethostname, "env" => "a b&é=" }],
                 [request.path, request.service, request.labels]
    assert_equal ["Basic #{TOKEN}", "team"], request.headers.values_at("authorization", "x-scope-orgid")
    assert_equal ["route"], request.pprof.label_keys & %w[route request]
    assert_carries tables_of(PushTest.profile), request
  end

  def assert_carries(tables, request)
    from_ns = tables.processes.first.started_at_ns
    assert_equal [from_ns / (10**9), Rational(from_ns + tables.duration_ns, 10**9).ceil, 1000].map(&:to_s),
                 request.query.values_at("from", "until", "sampleRate")
    assert_equal [from_ns, tables.total("time")], [request.pprof.time_ns, request.pprof.total("wall")]
  end

  def test_each_period_is_sent_once_with_a_time_of_its_own
    serve
    add_periods(1..2)
    sender.round
    rival = new_sender
    add_periods([3])
    rival.round
    assert_match(/another rbsight is sending/, complaints.last)
    assert_equal 2, @server.stored.map { _1.pprof.time_ns / 1_000_000 }.uniq.size

    sender.close
    2.times { rival.round }
    rival.close
    assert_equal [1, 3], [rival.sent, @server.requests.size]
  end

  def test_retries_are_bounded_and_back_off
    serve { [503, "busy"] if @server.requests.size <= 9 }
    add_periods(1..2)

    assert_equal [1, 2, 4, 8, 16, 32, 60, 60, 60, 1], Array.new(10) { sender.round }
    assert_equal [1, 1, 0], counts
    assert_match(/\Acannot push .*HTTP 503 busy\ndropped .*\(1 so far\): 8 attempts failed.*\z/, complaints.join("\n"))
  end

  def test_the_queue_is_bounded_and_rotation_is_counted
    serve { [429, ""] }
    add_periods(1..203)
    sender.round
    assert_equal [0, 3, 200], counts

    File.delete(periods.last)
    sender.round
    assert_equal [0, 4, 199], counts
  end

  def test_what_cannot_be_stored_is_not_sent_again
    serve { [400, "too old"] }
    add_periods(1..2)
    File.write(periods.first, "damaged")
    2.times { sender.round }

    assert_equal [0, 2, 0], counts
    assert_match(/not an rbsight profile\n.*HTTP 400 too old\z/, complaints.join("\n"))
  end

  def test_what_may_have_been_stored_is_not_sent_again
    serve { :hang }
    add_periods([1])
    2.times { sender(timeout: 0.5).round }

    assert_equal [0, 1, 0], counts
    assert_match(/no answer within 0.5 s\z/, complaints.last)
  end

  def test_a_profile_that_is_too_big_is_pruned_and_keeps_its_total
    source = Array.new(600) { "def m#{_1} = Object.new" }.join("\n")
    subject = Class.new { class_eval(source) }.new
    profile = Rbsight.profile(mode: :memory) { 600.times { subject.public_send(:"m#{_1}") } }
    serve { [400, "exceeds the samples count limit (max_profile_stacktrace_samples)"] if _1.pprof.samples.size > 550 }
    add_periods([1], profile)
    sender.round

    assert_equal [1, 0, 0], counts
    assert_operator @server.requests.size, :>, 1
    assert_equal tables_of(profile).total("allocations"), @server.stored.first.pprof.total("alloc_objects")
  end

  def test_credentials_appear_nowhere
    serve { [400, "alice, #{PASSWORD}, #{_1.headers["authorization"]}"] }
    add_periods([1])
    env = { "RBSIGHT_PYROSCOPE_USER" => "alice", "RBSIGHT_PYROSCOPE_PASSWORD" => PASSWORD }
    mistyped = @server.url.sub("//", "//alice:#{PASSWORD}@")
    attempts = [["--pyroscope", @server.url], ["--pyroscope", mistyped], [mistyped], ["--pyroscop3=#{mistyped}"]]
    results = attempts.map { rbsight("push", "--once", "--name", "shop", *_1, env:) }

    assert_equal [1, 2, 2, 2], results.map(&:status)
    assert_includes results.first.err, "HTTP 400 ***, ***, Basic ***"
    refute_match(/alice|s3cr|#{TOKEN}/o, results.map(&:err).join + File.read(path("profiles/.rbsight-pushed")))
  end

  def test_names_and_labels_that_the_server_would_misread_are_refused
    [[nil, []], ["a{b", []], ["a", ["k=1,2"]], ["a", ["k-1=v"]], ["a", ["__name__=v"]], ["a", ["k"]]].each do |given|
      assert_raises(ArgumentError) { Series.new(*given) }
    end
  end

  def test_the_command_pushes_the_last_period_before_it_ends
    result = rbsight("continuous", "--pyroscope", serve.url, "--name", "shop", "--", *Workspace::BARE_RUBY, OBEDIENT,
                     stdin: "first_job; exit 3")

    assert_equal ["rbsight: pushed 1 profile to #{@server.url}, dropped 0\n", 3], [result.err, result.status]
    assert_includes @server.stored.first.pprof.names, "Object#first_job"
  end
end
