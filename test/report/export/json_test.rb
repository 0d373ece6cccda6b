# frozen_string_literal: true

require "json"
require_relative "../../test_helper"

class JsonTest < TestCase
  def test_it_writes_what_the_json_gem_does
    data = { text: (0..255).map { _1.chr(Encoding::UTF_8) }.join, "é\n" => [:name, nil, true, false, [], {}, ""],
             7 => [0, -1, (2**62) - 1, 2**70, 0.1, -2.5, 100.0] }
    assert_equal JSON.generate(data), Native.json(data)
    assert_equal [1e-9, 1e30], JSON.parse(Native.json([1e-9, 1e30]))
  end

  def test_what_json_cannot_hold_is_refused
    assert_raises(ArgumentError) { Native.json([Float::NAN]) }
    assert_raises(ArgumentError) { Native.json([].tap { _1 << _1 }) }
    assert_raises(TypeError) { Native.json({ time: Time.now }) }
  end
end
