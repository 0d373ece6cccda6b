# frozen_string_literal: true

require_relative "../test_helper"
require_relative "shop"

class CallsCheck < TestCase
  # The tracer comes last, since it turns the JIT off.
  PROGRAM = <<~RUBY
    require "./config/environment"
    require "rbsight"
    requests = -> { 3.times { %w[/users /users/1].each { Rack::MockRequest.new(Rails.application).get(_1) } } }
    15.times { requests.call }
    Rbsight.profile(calls: true, &requests).save("counted.rbsight")
    Rbsight.profile(mode: :trace, &requests).save("traced.rbsight")
  RUBY

  def test_a_warm_app_under_yjit_has_the_counts_of_a_trace
    Shop.new(workspace)
    assert_success workspace.run(*Shop::BUNDLE_EXEC, "ruby", write("count.rb", PROGRAM),
                                 env: Shop::ENVIRONMENT.merge("SHOP_YJIT" => "1"))
    counted, traced = %w[counted traced].map { calls_of_rails(saved("#{_1}.rbsight")) }

    assert_operator counted.size, :>, 200
    assert_equal [[], []], [counted.to_a - traced.to_a, traced.to_a - counted.to_a]
  end

  private

  # Active Record checks its connection by the clock. A Hash compares its keys as often as they collide.
  def calls_of_rails(profile)
    methods = json(profile, thread: "main").functions.select do |row|
      row["calls"].to_i.positive? && row["file"] && row["name"].match?(/\AAction(?!.*#(==|eql\?|hash)\z)/)
    end
    methods.to_h { [_1.values_at("name", "file", "line"), _1["calls"]] }
  end
end
