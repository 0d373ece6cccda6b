# frozen_string_literal: true

require "rails"
require_relative "../rbsight"

Rbsight.const_get(:Integrations).load("railtie")
