# frozen_string_literal: true

require_relative "../test_helper"

class OldProfileTest < TestCase
  def test_record_keeps_the_profile_that_it_replaces
    %w[first second third].each { run_record(_1) }

    assert_equal({ "" => "third", ".old" => "second" }, kept)
  end

  def test_failed_runs_do_not_push_out_the_last_good_profile
    run_record("good")
    %w[bad worse worst].each { run_record(_1, "def (") }

    assert_equal({ "" => "worst", ".old" => "worse", ".older" => "good" }, kept)
  end

  def test_auto_does_the_same
    { "good" => "exit", "bad" => "abort", "worse" => "exit 3", "worst" => "raise" }.each do |name, code|
      workspace.ruby("-rrbsight/auto", write("#{name}.rb", code))
    end

    assert_equal({ "" => "worst", ".old" => "worse", ".older" => "good" }, kept)
  end

  def test_merge_keeps_the_profile_that_it_replaces
    run_record("first")
    File.rename(path("profile.rbsight"), path("other.rbsight"))
    run_record("second")
    assert_success rbsight("merge", "-o", "profile.rbsight", "other.rbsight")

    assert_equal({ "" => "first", ".old" => "second" }, kept)
  end

  def test_a_private_profile_stays_private
    run_record("first")
    File.chmod(0o600, path("profile.rbsight"))
    run_record("second")

    assert_equal([0o600, 0o600], ["", ".old"].map { File.stat(path("profile.rbsight#{_1}")).mode & 0o777 })
  end

  def test_a_profile_that_cannot_be_kept_is_not_replaced
    run_record("first")
    write("profile.rbsight.old/file", "")
    message = run_record("second").err

    assert_match(/cannot keep the earlier profile.*The recordings are in/, message)
    assert_equal "first", script_of("profile.rbsight")
    assert_equal "second", script_of(Dir["#{message[/are in (.*)/, 1]}/*"].first)
  end

  private

  def run_record(name, code = "") = rbsight("record", "-q", write("#{name}.rb", code), env: { "TMPDIR" => path(".") })
  def script_of(file) = File.basename(json(saved(file))["processes"].first["command"], ".rb")
  def kept = workspace.files.grep(/\Aprofile/).to_h { [_1.delete_prefix("profile.rbsight"), script_of(_1)] }
end
