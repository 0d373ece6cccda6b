# frozen_string_literal: true

require "rbconfig" # which resolv uses, and does not load, on Ruby 3.4
require "net/http"
require "timeout"
require_relative "../version"

module Rbsight
  module Pyroscope
    # A Grafana Pyroscope server's POST /ingest. Nothing that it returns or raises holds a credential.
    class Client
      # `result` is :sent, :again (worth another try), :too_big or :lost.
      Outcome = Struct.new(:result, :reason)
      # /ingest answers 422 to every fault, its own outages included, so only the message tells that a profile is bad.
      BAD_PROFILE = /invalid_?argument|ingestion window|failed to parse|invalid labels|malformed/i
      TOO_BIG = /max_profile_size_byte|max_profile_stacktrace_samples|size exceeds maximum|body too large/
      MAX_REASON_SIZE = 300
      MAX_BODY_SIZE = 16_384

      def initialize(url, series, timeout:, user: nil, password: nil, tenant: nil)
        @uri = parse(url)
        @series = series
        @timeout = timeout.to_f
        @user = user || unescape(@uri.user)
        @password = password || unescape(@uri.password)
        @tenant = tenant
        if tenant && !tenant.b.match?(/\A[!-~]+\z/)
          raise ArgumentError, "a tenant must be printable ASCII without spaces"
        end
        raise ArgumentError, "Pyroscope's password needs a user: set RBSIGHT_PYROSCOPE_USER" if @password && !@user
      end

      def to_s = "#{@uri.scheme}://#{@uri.host}:#{@uri.port}"

      # A request without an answer may have been stored. It is safe to repeat, as the server drops a second profile
      # with the same labels and time.
      def ingest(pprof, from_ns:, until_ns:, interval_ns:)
        Timeout.timeout(@timeout) do
          connection.start do |http|
            _ = http.request(request(pprof, query(from_ns, until_ns, interval_ns))) { return outcome(_1) }
          end
        end
      rescue Timeout::Error
        Outcome.new(:again, "no answer within #{@timeout.round(3)} s")
      rescue StandardError => e
        Outcome.new(:again, censor(e.message))
      end

      private

      def parse(url)
        uri = URI.parse(url)
        return uri if uri.is_a?(URI::HTTP) && !uri.host.to_s.empty? && !uri.query && !uri.fragment

        raise URI::InvalidURIError
      rescue URI::Error
        raise ArgumentError, "Pyroscope's address must be a URL without a query, such as http://localhost:4040",
              cause: nil
      end

      def unescape(text) = (text.b.gsub(/%(\h\h)/n) { [_1[1..]].pack("H2") } if text && !text.empty?)
      def token = ["#{@user&.b}:#{@password&.b}"].pack("m0")

      # By itself Net::HTTP reads http_proxy, whatever the scheme.
      def connection
        proxy = @uri.find_proxy
        user, password = [proxy&.user, proxy&.password].map { unescape(_1) }
        Net::HTTP.new(@uri.hostname, @uri.port, proxy&.hostname, proxy&.port, user, password).tap do |http|
          http.use_ssl = @uri.scheme == "https"
          http.read_timeout = http.write_timeout = @timeout
        end
      end

      def query(from_ns, until_ns, interval_ns)
        { name: @series.to_s, from: from_ns / 1_000_000_000, until: Rational(until_ns, 1_000_000_000).ceil,
          format: "pprof", spyName: "rbsight", sampleRate: interval_ns && (1e9 / interval_ns).round }.compact
      end

      def request(pprof, query)
        path = "#{@uri.path.chomp("/").delete_suffix("/ingest")}/ingest?#{URI.encode_www_form(query)}"
        headers = { "Content-Type" => "application/octet-stream", "User-Agent" => "rbsight/#{VERSION}",
                    "Authorization" => @user && "Basic #{token}", "X-Scope-OrgID" => @tenant }
        Net::HTTP::Post.new(path, headers.compact).tap { _1.body = pprof }
      end

      def outcome(response)
        return Outcome.new(:sent) if response.is_a?(Net::HTTPSuccess)

        body = start_of(response)
        reason = censor("HTTP #{response.code} #{body}")
        return Outcome.new(:too_big, reason) if response.code == "413" || body.match?(TOO_BIG)

        bad = response.code == "400" || (response.code == "422" && body.match?(BAD_PROFILE))
        Outcome.new(bad ? :lost : :again, reason)
      end

      def start_of(response)
        body = "".b
        response.read_body { break if (body << _1.b).bytesize > MAX_BODY_SIZE }
        body
      end

      # A proxy's error page may repeat the request.
      def censor(text)
        secrets = [(token if @user), @password, @uri.password].compact.reject(&:empty?).map(&:b)
        clean = utf8(secrets.reduce(text.b) { |rest, secret| rest.gsub(secret, "***") })
        clean = clean.gsub(/(?<![[:alnum:]])#{Regexp.escape(utf8(@user.to_s))}(?![[:alnum:]])/, "***") if @user
        clean.split.join(" ")[0, MAX_REASON_SIZE].to_s
      end

      def utf8(bytes) = bytes.dup.force_encoding(Encoding::UTF_8).scrub
    end
  end
end
