# frozen_string_literal: true

require_relative "script"

# At the top level, since whatever rbsight's own methods call is left out of a profile.
load RubyProf.const_get(:Script).new(ARGV).start
