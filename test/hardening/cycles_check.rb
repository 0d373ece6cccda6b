# frozen_string_literal: true

require_relative "../test_helper"

class CyclesCheck < TestCase
  PROGRAMS = File.expand_path("../programs/hardening", __dir__)
  # A native recording reads debug information as it stops, which is too slow for a thousand cycles.
  CYCLES = { sample: 1000, trace: 1000, sites: 1000, memory: 1000, native: 60 }.freeze
  # Ruby's own tables grow in steps, by about so much in all.
  SLACK_BYTES = 100_000

  CYCLES.each do |mode, count|
    define_method(:"test_#{count}_cycles_of_#{mode}_keep_no_memory") do
      headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { "-I#{_1}" }
      assert_success workspace.run("cc", "-shared", "-fPIC", *headers, "#{PROGRAMS}/heap.c", "-o", "heap.so")

      assert_operator cycles(mode, count, "heap").to_i * count / 2, :<, SLACK_BYTES
    end
  end

  def test_every_recorder_under_gc_stress
    assert_equal %w[sample trace sites memory sample], cycles(CYCLES.keys.join(","), 0, "stress").split
  end

  private

  def cycles(*arguments)
    assert_success(workspace.ruby("--disable-gems", "#{PROGRAMS}/cycles.rb", *arguments.map(&:to_s))).out
  end
end
