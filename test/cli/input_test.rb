# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../../lib/rbsight/output_path"

# Words, lengths of time and paths, as people type them.
class InputTest < TestCase
  OutputPath = Rbsight.const_get(:OutputPath)
  Suggestion = Rbsight.const_get(:Suggestion)

  def test_a_word_is_taken_in_any_letter_case_and_the_exact_one_first
    assert_equal :html, Suggestion.pick("format", "HTML", %i[json html])
    assert_equal "Job", Suggestion.pick("label", "Job", %w[job Job])
    assert_raises(ArgumentError) { Suggestion.pick("format", "\xFF", %i[json html]) }
  end

  def test_a_report_may_replace_any_file_but_a_profile
    Rbsight.profile(mode: :trace) { nil }.save(path("saved.txt"))
    error = assert_raises(Rbsight::Error) { OutputPath.check_report(path("saved.txt")) }

    assert_match(/would overwrite the profile .*saved.txt/, error.message)
    assert_nil OutputPath.check_report(write("text.rbsight", "RBSIGHT report"))
    assert_nil OutputPath.check_report(write("empty", ""))
  end

  def test_a_pipe_is_not_read_to_see_what_it_holds
    File.mkfifo(path("pipe"))

    assert_nil OutputPath.check_report(path("pipe"))
  end
end
