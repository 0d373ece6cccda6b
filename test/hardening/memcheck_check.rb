# frozen_string_literal: true

require "ruby_memcheck"
require_relative "../test_helper"

class MemcheckCheck < TestCase
  PROGRAM = File.expand_path("../programs/hardening/cycles.rb", __dir__)

  def test_no_recorder_leaks_or_strays
    errors = StringIO.new
    settings = RubyMemcheck::Configuration.new(
      binary_name: "rbsight", ruby: RbConfig.ruby, output_io: errors, temp_dir: path("valgrind"),
      filter_all_errors: true, use_only_ruby_free_at_exit: false,
      valgrind_suppressions_dir: File.join(__dir__, "suppressions"),
      valgrind_options: [*RubyMemcheck::Configuration::DEFAULT_VALGRIND_OPTIONS, "--fair-sched=yes"]
    )
    RubyMemcheck::RubyRunner.new(settings).run("-I", Workspace::LIB, PROGRAM, "sample,trace,sites,memory,native", "2",
                                               out: path("out"))

    assert_equal %w[sample trace sites memory sample], File.read(path("out")).split
  rescue RuntimeError => e
    flunk "#{e.message}\n#{errors.string}"
  end
end
