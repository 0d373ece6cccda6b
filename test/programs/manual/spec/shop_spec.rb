require_relative "../app"

RSpec.describe("Shop") { it("lists") { Rbsight.label(test: "ShopTest#test_lists") { work } } }
