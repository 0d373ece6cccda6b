# frozen_string_literal: true

require "zlib"
require_relative "../../test_helper"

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

  # Counts that grow as Fibonacci's numbers would give the rarest bytes codes that are too wide.
  def test_very_uneven_counts
    counts = (0..17).each_with_object([1, 2]) { |_, all| all << all.last(2).sum }
    bytes = counts.each_with_index.flat_map { |count, byte| [byte] * count }.shuffle(random: Random.new(1))
    bytes = bytes.each_with_index.flat_map { |byte, index| [byte, 32 + (index % 223)] }.pack("C*")
    assert_equal bytes, Zlib.gunzip(Native.gzip(bytes)).b
  end

  def test_it_compresses_about_as_well_as_zlib
    source = Dir[File.expand_path("../../../lib/**/*.rb", __dir__)].map { File.binread(_1) }.join
    [source, "main;work;" * 100_000].each do |bytes|
      packed = Native.gzip(bytes)
      assert_equal bytes.b, Zlib.gunzip(packed).b
      assert_operator packed.bytesize, :<, Zlib.gzip(bytes).bytesize * 1.05
    end
  end
end
