# frozen_string_literal: true

require_relative "../support/agent_case"

# Awkward programs must behave alike with the agent and short periods.
class LiveSurvivalCheck < AgentCase
  parallelize_me!

  PROGRAMS = File.expand_path("../programs", __dir__)

  def run_live(*arguments)
    env = live_env.merge("RBSIGHT_PERIOD" => "100ms")
    workspace.ruby("-rrbsight/agent", "-rrbsight/continuous", *arguments, env:)
  end

  Dir.glob("#{PROGRAMS}/survival/*.rb").each do |program|
    define_method(:"test_#{File.basename(program, ".rb")}") do
      plain, live = [workspace.ruby(program), run_live(program)].map { [_1.out, _1.err, _1.status] }

      assert_equal plain, live
      refute_empty periods
      assert_empty sockets
    end
  end

  def test_churn
    assert_empty assert_success(run_live("#{PROGRAMS}/stress/churn.rb", "2", "3")).err
    refute_empty periods
  end
end
