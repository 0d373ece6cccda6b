# Makes the top level both a Minitest test and an RSpec example.
gem "minitest", "~> 5.0"
require "rbsight/minitest"
require "rbsight/rspec"

extend Minitest::Assertions, Rbsight::Assertions, RSpec::Matchers, Rbsight::Matchers
singleton_class.attr_accessor :assertions
self.assertions = 0
bill(order)
