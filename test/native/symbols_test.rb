# frozen_string_literal: true

require_relative "native_case"

class NativeSymbolsTest < NativeCase
  WORK = "require SPLIT\nduring(0.15) { Split.run(20_000) }\n"

  def test_c_files_and_lines_come_from_debug_information
    need_libdw
    report = json(native(WORK))
    hottest = report["lines"].first

    assert_equal [SOURCE, line_of(/^heavy\(/)], report.function("heavy").values_at("file", "line")
    assert_equal [SOURCE, line_of(/heavy's line/)], hottest.values_at("file", "line"), "inlined code counts as its call"
  end

  def test_without_source_lines_have_no_text
    need_libdw
    profile = native(WORK, "--no-source")

    assert_equal [SOURCE, []], [json(profile).function("heavy")["file"], profile.tables.sources]
  end

  def test_the_profiled_process_leaves_debug_information_to_the_report
    need_libdw

    refute_includes save_through_api(NativeCase.split), "libdw"
    assert_equal [SOURCE, line_of(/^heavy\(/)], reported_heavy.values_at("file", "line")
    assert_equal SOURCE, json(saved).function("heavy")["file"]
  end

  def test_a_library_that_was_rebuilt_since_lends_no_lines
    need_libdw
    %w[sha1 none].each do |build_id|
      save_through_api(build("", build_id))

      assert_equal line_of(/^heavy\(/), reported_heavy["line"]
      build("\n", build_id)

      assert_nil reported_heavy["file"]
    end
  end

  def test_a_function_with_its_file_and_without_it_merge_into_one
    need_libdw
    save_through_api(NativeCase.split)
    assert_success rbsight("merge", "-o", "resolved.rbsight", "profile.rbsight")
    assert_success rbsight("merge", "-o", "both.rbsight", "profile.rbsight", "resolved.rbsight")

    assert_equal(1, saved("both.rbsight").tables.functions.count { _1.name == "heavy" })
    assert_equal 2 * reported_heavy["self_ns"], json(saved("both.rbsight")).figure("heavy", "self_ns")
  end

  def test_stripped_code_is_grouped_by_function_with_a_hint
    profile = sampled(program(WORK, split: stripped), *FLAGS)
    busy = json(profile).functions.first(2)

    assert_equal(%w[heavy light].map { "split.so+0x#{address_of(_1)}" }, busy.map { _1["name"] })
    assert_match(/Some functions of split\.so.* have no names\. Install the debug package/, text(profile, :flat))
  end

  def test_a_separate_debug_file_is_found_by_build_id
    id = tool("readelf", "-n", NativeCase.split)[/Build ID: (\h+)/, 1]
    tool("objcopy", "--only-keep-debug", NativeCase.split, write("debug/.build-id/#{id[0, 2]}/#{id[2..]}.debug", ""))
    profile = sampled(program(WORK, split: stripped), *FLAGS, env: { "RBSIGHT_DEBUG_DIR" => path("debug") })

    assert_includes json(profile).names, "heavy"
  end

  def test_a_file_that_was_replaced_lends_no_names
    FileUtils.cp(NativeCase.split, path("split.so"))
    tool("objcopy", "--remove-section", ".note.gnu.build-id", "--redefine-sym", "heavy=impostor", "split.so", "new.so")
    profile = sampled(program("#{WORK}File.rename('new.so', SPLIT)", split: path("split.so")), *FLAGS)

    assert_match(/\Asplit\.so\+0x/, json(profile).names.first)
  end

  def test_the_code_of_a_c_function_is_in_the_profile
    need_capstone
    library = path("split.so").tap { FileUtils.cp(NativeCase.split, _1) }
    profile = sampled(program(WORK, split: library), *FLAGS)
    File.delete(library)
    listing = report("-f", "asm", "--focus", "^heavy$")
    oracle = tool("objdump", "--disassemble=heavy", "--no-show-raw-insn", NativeCase.split).scan(/^ +(\h+):/).flatten

    assert_equal oracle, listing.scan(/ 0x(\h+)    \S/).flatten
    assert_match(/^ *[\d.]+ .s +[\d.]+% +0x\h+ /, listing)
    assert_match(/line #{line_of(/heavy's line/)}  churn\(3 \* steps\)/, listing) if Native.reads_debug_lines?
    assert_equal listing.scan(/ 0x\h+    .*/), text(Rbsight::Profile.merge(profile, profile), :asm, focus: "^heavy$")
      .scan(/ 0x\h+    .*/), "equal code in two processes is listed once"
  end

  def test_calls_are_named_also_through_the_linkers_stubs
    need_capstone
    native("require SPLIT\nduring(0.15) { Split.relay {} }")
    callees = report("-f", "asm", "--focus", "^relay$").scan(/ call .*  ; (\w+)$/).flatten

    assert_equal %w[light rb_obj_class call_block], callees
  end

  def test_asm_says_what_it_needs
    sampled("spin(0.01)")
    assert_refused rbsight("report", "-f", "asm"), /recorded with --native/
    native("spin(0.01)")
    assert_refused rbsight("report", "-f", "asm", env: { "RBSIGHT_CAPSTONE" => path("none.so") }), /install Capstone/
  end

  private

  def need_libdw = (skip "libdw is not installed" unless Native.reads_debug_lines? || ENV.key?("CI"))
  def reported_heavy = JsonReport.new(report("-f", "json")).function("heavy")

  # Returns the files that the process had mapped in the end.
  def save_through_api(split)
    assert_success(ruby(<<~RUBY)).out
      require "rbsight"
      require #{split.inspect}
      Rbsight.start(native: true)
      Split.run(20_000) while Rbsight.const_get(:Native).ticks < 50
      Rbsight.stop.save("profile.rbsight")
      puts File.read("/proc/self/maps")
    RUBY
  end

  def build(preamble, build_id)
    source = write("split.c", preamble + File.read(SOURCE))
    headers = RbConfig::CONFIG.values_at("rubyhdrdir", "rubyarchhdrdir").map { "-I#{_1}" }
    tool("cc", "-O2", "-g", "-shared", "-fPIC", "-Wl,--build-id=#{build_id}", *headers, source, "-o", "split.so")
    path("split.so")
  end

  def tool(*command) = assert_success(workspace.run(*command)).out
  def line_of(pattern) = File.readlines(SOURCE).index { pattern.match?(_1) } + 1
  def address_of(name) = tool("nm", NativeCase.split)[/^0*(\h+) t #{name}$/, 1]
  def stripped = path("split.so").tap { tool("strip", "-o", _1, NativeCase.split) }
end
