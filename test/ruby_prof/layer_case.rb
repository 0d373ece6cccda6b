# frozen_string_literal: true

require_relative "../test_helper"

# Each test has a process of its own, which gets RubyProf.
class RubyProfLayerCase < TestCase
  PRELUDE = <<~RUBY
    require "rbsight/ruby_prof"
    Profile = RubyProf::Profile
    def a = 1
    def b = 2
    def find(result, name) = result.threads.flat_map(&:methods).select { _1.method_name == name }
    def calls(result, *names) = names.map { find(result, _1).sum(&:called) }
  RUBY

  def run_layer(source, **options) = ruby(PRELUDE + source, "-w", "--disable-gems", **options)

  def assert_prints(expected, source, **options)
    result = assert_success(run_layer(source, **options))

    assert_equal ["#{expected}\n", ""], [result.out, result.err]
  end
end
