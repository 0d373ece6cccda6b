# frozen_string_literal: true

require_relative "../recording/whole_process"
require_relative "variables"

# What rbsight/auto does when one of ruby-prof's variables is set.
module Rbsight
  Recording::WholeProcess.start(RubyProfVariables.native_options(ENV))
end
