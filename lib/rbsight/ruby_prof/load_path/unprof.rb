# frozen_string_literal: true

require_relative "../until_exit"

RubyProf.const_get(:UntilExit).start(RubyProf::Profile.new) { RubyProf::FlatPrinter.new(_1).print($stdout) }
