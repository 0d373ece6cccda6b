# frozen_string_literal: true

require "rspec/expectations"
require_relative "../rbsight"

module Rbsight
  Integrations.load("../call_sites/cache_assertions")
  Integrations.enable(:tests)

  # Matchers for inline caches. Requiring "rbsight/rspec" adds them to every example group.
  module Matchers
    # Runs a guard on the block that `expect` was given.
    class GuardMatcher
      attr_reader :description

      def initialize(description, matches_faults:, &guard)
        @description = description
        @matches_faults = matches_faults
        @guard = guard
      end

      def supports_block_expectations? = true
      def supports_value_expectations? = false

      def matches?(block)
        @faults = @guard.call(block)
        @faults.any? == @matches_faults
      end

      def failure_message = explain("expected the block to #{description}")
      def failure_message_when_negated = explain("expected the block not to #{description}")

      private

      def explain(expectation) = @faults.empty? ? expectation : ["#{expectation}, but:", *@faults].join("\n  ")
    end
    private_constant :GuardMatcher

    def invalidate_caches
      GuardMatcher.new("invalidate inline caches", matches_faults: true) do |block|
        CallSites::CacheAssertions.invalidations(&block)
      end
    end

    # `code` is anything that Rbsight.call_sites takes.
    def keep_monomorphic(code)
      GuardMatcher.new("keep every call site to one class", matches_faults: false) do |block|
        CallSites::CacheAssertions.polymorphism(code, &block)
      end
    end
  end
end

RSpec.configure { _1.include(Rbsight::Matchers) } if RSpec.respond_to?(:configure)
