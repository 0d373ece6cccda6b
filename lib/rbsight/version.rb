# frozen_string_literal: true

module Rbsight
  VERSION = "0.1.0"
end
