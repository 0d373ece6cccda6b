# frozen_string_literal: true

require_relative "suite"

PortableSuite.load("{sample/{invisibility,label,stacks,states,survival},portable/*,profile/*,report/*}")

class PortableBuildTest < TestCase
  LINUX = Regexp.union("/proc/", "/sys/", "/dev/tty", /\b(syscall|prctl|getauxval|getrusage|dl_iterate_phdr)\0/)

  def test_the_build_names_nothing_of_linux
    library = File.binread($LOADED_FEATURES.grep(%r{/rbsight/[\d.]+/rbsight\.\w+\z}).last)
    # What the loader reads lies before the debug information, which names every declaration.
    loaded = library[0, library.index("GCC: (") || library.size]

    assert_includes loaded, "rb_profile_frames\0"
    assert_nil loaded[LINUX]
  end

  def test_what_is_off_is_refused_clearly
    assert_refused record("", mode: :sites), /sites mode does not work here: .*without private VM headers/
    assert_refused record("", "--native", mode: :sample), /needs Linux/
    assert_refused rbsight("attach", Process.pid.to_s), /needs Linux/
    { "agent" => /has no agent: it needs rbsight's Linux build/,
      "continuous" => /not profiled continuously: it needs rbsight's Linux build/ }.each do |feature, warning|
      result = assert_success(ruby("puts 1", "-rrbsight/#{feature}"))

      assert_equal "1\n", result.out
      assert_match warning, result.err
    end
  end

  def test_a_command_that_a_signal_ends_gives_a_status_and_ctrl_c_spares_the_profile
    result = record("def work = nil\nwork\nProcess.kill(:INT, Process.ppid, Process.pid)\nsleep", mode: :trace)

    assert_equal [130, nil], [result.status, result.signal]
    assert_calls({ "Object#work" => 1 }, saved)
  end
end
