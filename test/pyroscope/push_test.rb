# frozen_string_literal: true

require_relative "../support/agent_case"
require_relative "stand_in"
require_relative "../programs/sample/spin"
require_relative "../../lib/rbsight/profile"
%w[client sender series].each { require_relative "../../lib/rbsight/pyroscope/#{_1}" }

class PushTest < AgentCase
  Pyroscope = Rbsight.const_get(:Pyroscope)::Client
  Sender = Rbsight.const_get(:Pyroscope)::Sender
  Series = Rbsight.const_get(:Pyroscope)::Series
  PASSWORD = "s3cr/et"
  TOKEN = ["alice:#{PASSWORD}"].pack("m0")

  def self.profile
    @profile ||= Rbsight.profile(interval: "1ms") { Rbsight.label(route: "/", request: "a1") { spin(0.01) } }
  end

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

    request, = @server.stored_of("wall")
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
    assert_equal [1, 3], [rival.sent, @server.stored_of("wall").size]
  end

  def test_an_outage_of_any_kind_and_length_drops_nothing
    faults = [StandIn::OUTAGE, [503, "busy"], [429, ""], [422, "resource_exhausted: push rate limit"], :close] * 6
    serve { faults.shift }
    add_periods(1..3)

    assert_equal [1, 2, 4, 8, 16, 32, *[60] * 24, 1], Array.new(31) { sender.round }
    assert_equal [3, 0, 0], counts
    assert_equal([3, 3], %w[cpu wall].map { @server.stored_of(_1).size })
  end

  def test_a_period_that_always_fails_holds_up_no_other
    serve { StandIn::OUTAGE if _1.pprof.label_keys.include?("poison") }
    add_periods([1], Rbsight.profile { Rbsight.label(poison: 1) { spin(0.01) } })
    sender.round
    (2..9).each { |number| add_periods([number]).then { sender.round } }

    assert_equal [8, 1, 0], counts
    assert_match(/dropped .*000001Z.* 8 attempts failed/, complaints.join("\n"))
  end

  def test_half_a_period_is_not_sent_twice
    serve { StandIn::OUTAGE if @server.requests.size == 2 }
    add_periods([1])
    2.times { sender.round }

    assert_equal(%w[cpu wall], @server.stored.map { _1.pprof.types.last })
  end

  def test_rotation_is_counted
    serve { [429, ""] }
    add_periods(1..3)
    sender.round
    File.delete(periods.last)
    sender.round

    assert_equal [0, 1, 2], counts
  end

  def test_the_types_are_those_that_grafana_knows
    profile = Rbsight.profile { Rbsight.label("user-id": 1) { spin(0.01).then { sleep 0.05 } } }
    add_periods([1], profile)
    add_periods([2], Rbsight.profile(mode: :memory) { Object.new })
    serve && sender.round

    assert_empty %w[process_cpu:cpu:nanoseconds:cpu:nanoseconds memory:alloc_space:bytes:space:bytes
                    memory:inuse_objects:count:space:bytes] - @server.stored.flat_map { _1.pprof.type_ids }
    assert_equal([false, true], %w[cpu wall].map { @server.stored_of(_1).first.pprof.names.include?("Kernel#sleep") })
    assert_includes @server.stored.first.pprof.label_keys, "user_id"
  end

  def test_a_period_of_an_hour_is_not_too_old
    tables = tables_of(PushTest.profile)
    process = tables.processes.first.dup.tap { _1.started_at_ns -= (_1.duration_ns = 3601 * (10**9)) }
    add_periods([1], Rbsight::Profile.from_tables(tables.with(processes: [process])))
    serve && sender.round

    assert_equal [1, 0, 0], counts
  end

  def test_a_profile_over_the_rate_limit_s_burst_is_pruned_before_it_is_sent
    source = Array.new(2500) { "def m#{_1}_#{"x" * 1000} = Object.new" }.join("\n")
    subject = Class.new { class_eval(source) }.new
    profile = Rbsight.profile(mode: :memory) { subject.class.instance_methods(false).each { subject.public_send(_1) } }
    add_periods([1], profile)
    serve && sender.round

    assert_includes (2 << 20)..(4 << 20), StandIn::Pprof.new(text(profile, :pprof)).size
    assert_equal([tables_of(profile).total("allocations")], @server.requests.map { _1.pprof.total("alloc_objects") })
  end

  def test_the_proxy_is_the_one_for_the_scheme
    variables =
      { "https_proxy" => "http://127.0.0.1:1", "http_proxy" => "http://127.0.0.1:2", "no_proxy" => "192.0.2.9" }
    ports = with_env(variables) do
      %w[https://192.0.2.1 http://192.0.2.1 https://192.0.2.9].map do |url|
        Pyroscope.new(url, Series.new("shop", []), timeout: 1).__send__(:connection).then { _1.proxy_port if _1.proxy? }
      end
    end

    assert_equal [1, 2, nil], ports
  end

  def test_what_cannot_be_stored_is_not_sent_again
    serve { [422, "invalid_argument: too old"] }
    add_periods(1..2)
    File.write(periods.first, "damaged")
    2.times { sender.round }

    assert_equal [0, 2, 0], counts
    assert_match(/not an rbsight profile\n.*HTTP 422 invalid_argument: too old\z/, complaints.join("\n"))
  end

  def test_a_request_without_an_answer_is_repeated_with_the_same_time
    serve { :hang if @server.requests.one? }
    add_periods([1])
    eventually("the period") { sender(timeout: 0.5).round && sender.sent == 1 }

    assert_equal 1, @server.requests.map { _1.pprof.time_ns }.uniq.size
    assert_match(/no answer within 0.5 s\z/, complaints.first)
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
