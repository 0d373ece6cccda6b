# frozen_string_literal: true

require_relative "../rbsight"

# By way of Rbsight, so that it comes from the copy that `rbsight record` may have loaded first.
Rbsight.const_get(:Rack)
