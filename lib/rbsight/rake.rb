# frozen_string_literal: true

require "rake"
require_relative "../rbsight"

Rbsight.const_get(:Integrations).load("rake_task")
