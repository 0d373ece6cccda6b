# frozen_string_literal: true

require_relative "jruby_case"

class JRubyRefusalCheck < JRubyCase
  def test_other_modes_are_refused
    assert_ran_unprofiled(/sample mode does not work on JRuby.*--mode trace/,
                          rbsight("record", "--", *jruby, "-e", "p 1; exit 4"))
  end

  def test_other_measures_are_refused
    assert_ran_unprofiled(/JRuby cannot measure allocations, only .*bytes/,
                          trace("-e", "p 1; exit 4", flags: %w[--measure allocations]))
  end

  def test_cruby_does_not_trace_bytes
    assert_ran_unprofiled(/only JRuby can trace bytes/, record("p 1; exit 4", "--measure", "bytes", mode: :trace))
  end

  # With no compiler, a trace shows whether the cache was used.
  def test_a_cache_that_others_can_write_to_is_not_used_and_a_missing_compiler_is_named
    traced("-e", "1") if Dir.empty?(CACHE.dir)
    FileUtils.cp_r(CACHE.path("rbsight"), path("rbsight"))
    no_compiler = { jvm: %w[--limit-modules java.se,jdk.management,jdk.unsupported], cache: workspace.dir }

    assert_equal [0o700], Dir[CACHE.path("rbsight{,/*}")].map { File.stat(_1).mode & 0o777 }.uniq
    assert_calls({ "Object#work" => 1 }, traced("-e", "def work = 1; work", **no_compiler))
    File.delete(path("profile.rbsight"))
    File.chmod(0o777, path("rbsight"))

    assert_ran_unprofiled(/needs a Java compiler.*Install a JDK/, trace("-e", "p 1; exit 4", **no_compiler))
  end

  def test_the_gem_has_the_java_files_and_its_command_says_that_it_needs_cruby
    files = Gem::Specification.load(File.join(Workspace::ROOT, "rbsight.gemspec")).files

    assert_empty Dir.glob("ext/**/*.java", base: Workspace::ROOT) - files
    assert_refused workspace.run(*jruby, Workspace::RBSIGHT.last, "report"), /needs CRuby/
  end

  private

  def assert_ran_unprofiled(reason, result)
    assert_equal ["1\n", 4], [result.out, result.status]
    assert_match(/\Arbsight: process \d+ is not profiled: .*#{reason}/, result.err)
    refute_path_exists path("profile.rbsight")
  end
end
