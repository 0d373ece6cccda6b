# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../../lib/rbsight/recording/output_path"

# Words, lengths of time and paths, as people type them.
class InputTest < TestCase
  Duration = Rbsight.const_get(:Recording)::Duration
  OutputPath = Rbsight.const_get(:Recording)::OutputPath
  Suggestion = Rbsight.const_get(:Recording)::Suggestion

  def test_a_word_is_taken_in_any_letter_case_and_the_exact_one_first
    assert_equal :html, Suggestion.pick("format", "HTML", %i[json html])
    assert_equal "Job", Suggestion.pick("label", "Job", %w[job Job])
    assert_raises(ArgumentError) { Suggestion.pick("format", "\xFF", %i[json html]) }
  end

  def test_lengths_of_time_are_taken_as_people_type_them
    typed = { "1MS" => 0.001r, ".5ms" => 0.0005r, "1msec" => 0.001r, "100µs" => 0.0001r, "100μs" => 0.0001r,
              "100μs".b => 0.0001r, "5min" => 300, "5 Mins" => 300, " 2 seconds " => 2, "1.s" => 1, "1hr" => 3600 }

    assert_equal(typed, typed.to_h { |text, _| [text, Duration.seconds(:after, text)] })
  end

  def test_a_wrong_length_of_time_is_told_what_is_wrong
    { "-1ms" => /negative/, "1,5ms" => /comma/, "5" => /needs a unit/, "2 days" => /a unit of/,
      "" => /needs a unit/ }.each do |text, cause|
      assert_match cause, assert_raises(ArgumentError) { Duration.seconds(:after, text) }.message
    end
  end

  def test_modes_and_measures_are_taken_in_any_letter_case
    assert_success rbsight("record", "-q", "--mode", "Trace", "--measure", "CPU", write("empty.rb", ""))

    assert_equal %i[trace cpu], [saved.mode, saved.measure]
  end

  def test_non_ascii_paths_work_in_the_c_locale
    script = write("müller/größe.rb", "sleep 0.01")
    options = { chdir: path("müller"), env: { "LANG" => "C", "LC_ALL" => "C", "TMPDIR" => path("müller") } }
    2.times do
      assert_includes assert_success(rbsight("record", "-o", "ä.rbsight", "größe.rb", **options)).err, "Saved ä.rbsight"
      assert_success rbsight("merge", "-o", "ö.rbsight", "ä.rbsight", "ä.rbsight", **options)
    end
    options[:env]["RBSIGHT_OUTPUT"] = "ü.rbsight"
    parent = write("parent.rb", "system(#{RbConfig.ruby.dump}, '-I', #{Workspace::LIB.dump}, '-rrbsight/auto', '-e1')")

    assert_empty assert_success(workspace.ruby("-rrbsight/auto", parent, **options)).err
    assert_equal %w[größe.rb ä.rbsight ä.rbsight.old ö.rbsight ö.rbsight.old ü.PID.rbsight ü.rbsight],
                 Dir.children(File.dirname(script), encoding: "UTF-8").map { _1.sub(/\d+/, "PID") }.sort
  end

  def test_ruby_profs_command_takes_non_ascii_paths_in_the_c_locale
    write("müller/größe.rb", "1.succ")
    assert_success rbsight("ruby-prof", "-f", "ä.txt", "größe.rb",
                           chdir: path("müller"), env: { "LANG" => "C", "LC_ALL" => "C" })

    assert_includes File.binread(path("müller/ä.txt")), "Integer#succ"
  end

  def test_continuous_mode_takes_non_ascii_paths_in_the_c_locale
    need_usual_build
    script = write("müller/empty.rb", "")
    result = rbsight("continuous", "--folder", "größe", "--mode", "Memory", script,
                     chdir: path("müller"), env: { "LANG" => "C", "LC_ALL" => "C" })

    assert_empty assert_success(result).err
    assert_equal 1, Dir.children(path("müller/größe")).size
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
