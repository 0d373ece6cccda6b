# frozen_string_literal: true

require_relative "../test_helper"

class TrapTest < TestCase
  SPIN = File.expand_path("../programs/sample/spin.rb", __dir__)

  %i[sample trace sites memory].each do |mode|
    define_method(:"test_a_trap_starts_stops_saves_and_reports_in_#{mode}_mode") do
      out = assert_success(ruby(<<~RUBY, "-rrbsight", "-r", SPIN)).out
        def inside = spin(0.02) || [+"x"].dup
        def outside = spin(0.02) || [+"x"].dup
        Thread.abort_on_exception = true
        trap("USR1") { Rbsight.start(mode: :#{mode}) }
        trap("USR2") do
          profile = Rbsight.stop.save("profile.rbsight")
          Rbsight::Profile.merge(profile, profile).filter(hide_gems: true).report(:json)
          profile.report(:html, File.open(File::NULL, "w"))
          profile.report(:wrong) rescue puts $!.message
        end
        outside
        Process.kill("USR1", $$)
        inside
        Process.kill("USR2", $$)
        outside
      RUBY

      assert_match(/Object#inside.*unknown format/m, out)
      refute_includes out, "Object#outside"
      assert_equal mode, saved.mode
    end
  end
end
