# frozen_string_literal: true

require_relative "jruby_case"

class JRubyTraceCheck < JRubyCase
  TELLING = %w[survival/aliases_prepends_and_refinements survival/anonymous_and_singleton_classes
               survival/exception_unwinding survival/fibers_and_enumerators survival/recursion_direct_and_mutual
               jruby/reflection jruby/java_calls survival/overridden_reflection survival/work_in_at_exit].freeze
  # The kernel splits CPU time in steps of 10 ms.
  TICKS_NS = 50_000_000
  FORMATS = %i[flat graph tree json html graph-html tree-html pprof speedscope firefox callgrind folded dot].freeze

  def test_programs_behave_as_unprofiled_and_their_calls_are_exact
    files = TELLING.map { program(_1) }
    driver = write("driver.rb", files.map { "load #{_1.inspect}\n" }.join)
    plain = workspace.run(*jruby, driver)

    assert_equal 4, plain.status, plain.err # set by work_in_at_exit
    assert_equal(*[plain, trace(driver)].map { "#{_1.out}#{_1.err}exit #{_1.status}" })
    report = json(saved)

    assert_empty(files.flat_map { wrong_counts(_1, report) })
    assert_equal ["ruby", program("jruby/java_calls"), 20],
                 report.function("Shelf#add").values_at("kind", "file", "line")
    assert_every_report_names "Shelf#add", saved
  end

  def test_paths_threads_and_fibers
    profile = traced(program("jruby/paths"), jvm: %w[-Djruby.compile.invokedynamic=true -Djruby.jit.background=false])
    paths = by_path(profile)
    marks = paths.select { |path, _| path.end_with?("#mark") }

    assert_equal({ "(main) > Integer#times > Object#leave_all > Object#mark" => 100,
                   "(main) > Object#overflow > Object#mark" => 1 }, marks)
    assert_calls({ "Integer#^" => 200_000, "Integer#%" => 200_000, "Object#shared" => 200_600 }, profile)
    assert_equal 2, paths["(fiber) > Object#nap"]
    assert_threads json(profile)["threads"]
    assert_fibers_share_their_threads_time profile
  end

  def test_cpu_user_and_system_time_leave_out_sleep
    %w[cpu user system].each do |measure|
      result = assert_success(trace(program("jruby/measures"), flags: ["--measure", measure]))
      nap_cpu, spin_system = result.out.split.map { Integer(_1) }
      nap, spin = %w[nap spin].map { json(saved).figure("Object##{_1}", "total_ns") }

      assert_operator nap, :<, nap_cpu + TICKS_NS, measure
      measure == "system" ? assert_operator(spin, :<, spin_system + TICKS_NS) : assert_operator(spin, :>, 2e8, measure)
    end
  end

  def test_allocated_bytes
    profile = traced(program("jruby/measures"), flags: %w[--measure bytes])

    assert_in_delta 1.02e8, json(profile).figure("Object#allocate", "total_bytes"), 2e6
    assert_operator json(profile).figure("Object#nap", "total_bytes"), :<, 1e6
    assert_match(/allocated bytes in total/, text(profile, :flat))
    refute_match(/overhead/, text(profile, :flat) + text(profile, :json))
    assert_every_report_names "Object#allocate", profile
  end

  def test_counts_stay_exact_past_the_node_limit_and_exit_bang_keeps_them
    result = trace("-e", "def dive(n) = n.zero? ? 0 : dive(n - 1); 2.times { dive(299) }; exit!(3)",
                   flags: %w[--max-nodes 100 --no-c-calls])

    assert_equal [3, ""], [result.status, result.err]
    assert_calls({ "Object#dive" => 600, "Integer#zero?" => 0 }, saved)
    assert_equal({ "truncated_calls" => 400 }, saved.losses)
  end

  def test_exec_into_cruby_gives_one_profile_of_both
    profile = traced("-e", "def before = 1; before; exec(*ARGV)", "--", *Workspace::BARE_RUBY, "-e",
                     "def after = 1; after")

    assert_calls({ "Object#before" => 1, "Object#after" => 1 }, profile)
    assert_match(/\Ajruby \d/, json(profile)["processes"].first["ruby"])
  end

  def test_auto_saves_on_its_own_when_a_signal_ends_the_process
    source = "def work = (Process.kill(:TERM, Process.pid); sleep); work"
    result = workspace.run(*jruby, "-I", Workspace::LIB, "-rrbsight/auto", "-e", source,
                           env: { "XDG_CACHE_HOME" => CACHE.dir })

    assert_equal [143, ["profile.rbsight"]], [result.status, workspace.files]
    assert_calls({ "Object#work" => 1 }, saved)
  end

  private

  def wrong_counts(file, report)
    File.read(file, encoding: "UTF-8").scan(/^# calls: (.+) (\d+)$/).filter_map do |name, count|
      "#{name}: #{report.calls(name)} calls, expected #{count}" unless report.calls(name) == count.to_i
    end
  end

  def assert_every_report_names(name, profile)
    FORMATS.each { refute_empty profile.report(_1, StringIO.new("".b)).string, _1 }

    assert_includes text(profile, :folded), name
  end

  def assert_threads(rows)
    assert_equal({ "main" => 1, "worker" => 4, "thread at paths.rb:32" => 600 },
                 rows.group_by { _1["name"] }.transform_values { |named| named.sum { _1["count"] } }
                     .slice("main", "worker", "thread at paths.rb:32"))
    assert_operator rows.size, :<=, 259
  end

  def assert_fibers_share_their_threads_time(profile)
    report = json(profile, thread: "main")

    assert_operator report.figure("Object#nap", "total_ns"), :>=, 9e7
    assert_operator report.figure("Fiber.yield", "suspended_ns"), :>=, 2.9e8
    assert_operator report["threads"].first["total_ns"], :<=, profile.duration_ns
  end
end
