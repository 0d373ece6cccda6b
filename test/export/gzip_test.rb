# frozen_string_literal: true

require "zlib"
require_relative "../test_helper"

class GzipTest < TestCase
  def test_zlib_reads_back_every_length_and_distance
    random = Random.new(1)
    repeats = (1..300).map { |length| random.bytes(length).then { _1 + random.bytes(3) + _1 } }
    distances = (0..15).flat_map { [(2**_1) - 1, 2**_1, (2**_1) + 1, 3 << _1 >> 1] }.map do |distance|
      (random.bytes(distance) * 9)[0, distance + 8]
    end
    ["", "a", "\xFF".b * 100_000, random.bytes(70_000), *repeats, *distances].each do |bytes|
      assert_equal bytes.b, Zlib.gunzip(Native.gzip(bytes)).b
    end
  end

  def test_repeats_are_compressed = assert_operator(Native.gzip("main;work;" * 10_000).bytesize, :<, 2000)
end
