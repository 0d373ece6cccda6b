# frozen_string_literal: true

require "socket"
require "uri"
require "zlib"

# Stands in for Pyroscope on loopback: checks a request as its /ingest does, and decodes the pprof.
class StandIn
  Request = Struct.new(:path, :query, :headers, :service, :labels, :pprof)

  # What the tests need of profile.proto.
  class Pprof
    def initialize(gzipped)
      @fields = fields(Zlib.gunzip(gzipped))
      @strings = @fields[6].map { _1.dup.force_encoding(Encoding::UTF_8) }
    end

    def time_ns = @fields[9].first
    def types = @fields[1].map { @strings[fields(_1)[1].first] }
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

  # Every request, and those that were answered with 200.
  attr_reader :requests, :stored

  # The block gets a request, and returns a status and a body, :hang, or nil for 200.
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
    status, body = @policy&.call(request) || [200, ""]
    return if status == :hang

    @stored << request if status == 200
    socket.write("HTTP/1.1 #{status} Status\r\nContent-Length: #{body.bytesize}\r\nConnection: close\r\n\r\n#{body}")
    socket.close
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
