# frozen_string_literal: true

require "minitest"
require_relative "../rbsight"

module Rbsight
  Integrations.load("../call_sites/cache_assertions")
  Integrations.enable(:tests)

  # Assertions about inline caches. Requiring "rbsight/minitest" adds them to every Minitest::Test.
  module Assertions
    def assert_no_cache_invalidation(&)
      faults = CallSites::CacheAssertions.invalidations(&)
      assert faults.empty?, ["Expected the block to invalidate no inline cache, but:", *faults].join("\n  ")
    end

    # `code` is anything that Rbsight.call_sites takes.
    def assert_monomorphic(code, &)
      faults = CallSites::CacheAssertions.polymorphism(code, &)
      assert faults.empty?, ["Expected every call site to see one class, but:", *faults].join("\n  ")
    end
  end
end

Minitest::Test.include(Rbsight::Assertions)
