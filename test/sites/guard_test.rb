# frozen_string_literal: true

require_relative "sites_case"

class SitesGuardTest < SitesCase
  CODE = "#{SPEAKERS}\ndef dress = Object.new.extend(Comparable)".freeze

  def test_minitest_assertions
    assert_guards ruby(<<~RUBY).out, "5 runs, 5 assertions, 3 failures, 0 errors"
      #{CODE}
      require "minitest/autorun"
      require "rbsight/minitest"
      class Checks < Minitest::Test
        def test_calm = assert_no_cache_invalidation { ask(ALL[0]) }
        def test_dressing = assert_no_cache_invalidation { dress }
        def test_one = assert_monomorphic(method(:ask)) { 2.times { ask(ALL[0]) } }
        def test_two = assert_monomorphic(method(:ask)) { 2.times { ask(ALL[_1]) } }
        def test_none = assert_monomorphic(method(:ask)) {}
      end
    RUBY
  end

  def test_rspec_matchers
    assert_guards ruby(<<~RUBY).out, "6 examples, 3 failures"
      #{CODE}
      require "rspec/autorun"
      require "rbsight/rspec"
      RSpec.describe "caches" do
        it { expect { ask(ALL[0]) }.not_to invalidate_caches }
        it { expect { dress }.to invalidate_caches }
        it { expect { dress }.not_to invalidate_caches }
        it { expect { 2.times { ask(ALL[0]) } }.to keep_monomorphic(method(:ask)) }
        it { expect { 2.times { ask(ALL[_1]) } }.to keep_monomorphic(method(:ask)) }
        it { expect {}.to keep_monomorphic(method(:ask)) }
      end
    RUBY
  end

  # Nothing in a guarded block is boot, however the test came to be running.
  def test_a_guard_fails_while_a_file_is_being_required
    write("check.rb", "#{CODE}\nMinitest::Test.new('a').assert_no_cache_invalidation { dress }")
    result = ruby("require 'rbsight/minitest'\nrequire_relative 'check'")

    assert_includes result.err, "check.rb:2: Extended an object with Comparable, once."
  end

  private

  def assert_guards(output, summary)
    assert_includes output, summary
    assert_includes output, "program.rb:2: Extended an object with Comparable, once."
    assert_includes output, "program.rb:1: `speak` saw 2 classes (K0, K1)"
    assert_includes output, "the block ran none of its call sites"
  end
end
