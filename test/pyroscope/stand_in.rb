# frozen_string_literal: true

require "socket"
require "uri"
require "zlib"

# Stands in for Pyroscope on loopback: checks a request as its /ingest does, and decodes the pprof.
class StandIn
  Request = Struct.new(:path, :query, :headers, :service, :labels, :pprof)

  # What the tests need of profile.proto.
  class Pprof
    attr_reader :size

    def initialize(gzipped)
      bytes = Zlib.gunzip(gzipped)
      @size = bytes.bytesize
      @fields = fields(bytes)
      @strings = @fields[6].map { _1.dup.force_encoding(Encoding::UTF_8) }
    end

    def time_ns = @fields[9].first
    def types = @fields[1].map { @strings[fields(_1)[1].first] }
    def sample_count = @fields[2].size
    def type_ids = @fields[1].map { [metric_name, *type_and_unit(_1), *type_and_unit(@fields[11].first)].join(":") }
    def total(type) = samples.sum { |_, values| values[types.index(type)] }
    def label_keys = @fields[2].flat_map { fields(_1)[3] }.map { @strings[fields(_1)[1].first] }.uniq
    def names = samples.flat_map(&:first).uniq

    # [the names on its stack, its values]
    def samples
      @samples ||= begin
        functions = by_id(5) { @strings[_1[2].first] }
        locations = by_id(4) { functions.fetch(fields(_1[4].first)[1].first) }
        @fields[2].map { fields(_1) }.map { |row| [packed(row[1]).map { locations.fetch(_1) }, packed(row[2])] }
      end
    end

    private

    def type_and_unit(bytes) = fields(bytes).values_at(1, 2).map { @strings[_1.first] }
    def metric_name = { "wall" => "wall", "cpu" => "process_cpu" }.values_at(*types).compact.first || "memory"
    def by_id(number) = @fields[number].map { fields(_1) }.to_h { [_1[1].first, yield(_1)] }

    def varint(io)
      bytes = [io.readbyte]
      bytes << io.readbyte while bytes.last >= 128
      bytes.each_with_index.sum { |byte, i| (byte & 127) << (7 * i) }
    end

    def packed(parts)
      io = StringIO.new(parts.join)
      Enumerator.produce { io.eof? ? raise(StopIteration) : varint(io) }.to_a
    end

    def fields(bytes)
      io = StringIO.new(bytes)
      found = Hash.new { |all, number| all[number] = [] }
      until io.eof?
        number, wire_type = varint(io).divmod(8)
        found[number] << (wire_type.zero? ? varint(io) : io.read(varint(io)))
      end
      found
    end
  end

  OUTAGE = [422, "pushing IngestInput-pprof failed unavailable: service is unavailable"].freeze

  # Every request, and those that were answered with 200.
  attr_reader :requests, :stored

  def stored_of(type) = stored.select { _1.pprof.types.include?(type) }

  # The block gets a request, and returns a status and a body, :hang, :close, or nil for the rules of a default server.
  def initialize(&policy)
    @server = TCPServer.new("127.0.0.1", 0)
    @policy = policy
    @requests = []
    @stored = []
    @sockets = []
    @thread = Thread.new { loop { serve(@server.accept.tap { @sockets << _1 }) } }
  end

  def url = "http://127.0.0.1:#{@server.addr[1]}"

  def close
    @thread.kill.join
    [@server, *@sockets].each(&:close)
  end

  private

  def serve(socket)
    head = socket.gets("\r\n\r\n") or return
    @requests << (request = read(head, socket))
    status, body = @policy&.call(request) || refusal_of(request.pprof) || [200, ""]
    return if status == :hang
    return socket.close if status == :close

    @stored << request if status == 200
    socket.write("HTTP/1.1 #{status} Status\r\nContent-Length: #{body.bytesize}\r\nConnection: close\r\n\r\n#{body}")
    socket.close
  end

  # In the server's order. Only the rate limit has a status of its own.
  def refusal_of(pprof)
    return [422, "decompressed size exceeds maximum allowed size of 4194304 bytes"] if pprof.size > 4 << 20
    return [429, "resource_exhausted: push rate limit (4.0 MiB) exceeded"] if pprof.size > 2 << 20

    fault = if pprof.time_ns < (Time.now.to_i - 3600) * (10**9) then "the profile is outside of ingestion window"
            elsif pprof.sample_count > 16_000 then "exceeds the samples count limit (max_profile_stacktrace_samples)"
            elsif !pprof.label_keys.all?(/\A[a-z_][\w.]*\z/i) then "invalid labels"
            end
    [422, "invalid_argument: #{fault}"] if fault
  end

  def read(head, socket)
    first, *lines = head.lines(chomp: true)
    path, query = first[/\APOST (\S+) /, 1].split("?")
    query = URI.decode_www_form(query).to_h
    headers = lines.grep(/:/).to_h { _1.split(": ", 2) }.transform_keys(&:downcase)
    service, labels = query.fetch("name").match(%r{\A([\w./-]+)\{(.*)\}\z}).captures
    raise "not pprof" unless query.fetch("format") == "pprof"

    Request.new(path, query, headers, service, labels.split(",").to_h { _1.split("=", 2) },
                Pprof.new(socket.read(Integer(headers.fetch("content-length")))))
  end
end
