# frozen_string_literal: true

require_relative "../test_helper"
require_relative "../../rakelib/support/layers"

class LayersTest < TestCase
  def problems(files)
    files.each do |name, text|
      FileUtils.mkdir_p(File.dirname(path(name)))
      write(name, text)
    end
    Layers.new(workspace.dir).problems
  end

  def test_includes_that_point_upward_pass
    assert_empty problems("trace/a.c" => %(#include "trace/a.h"\n#include "vm/b.h"\n#include <sys/types.h>\n),
                          "vm/private/b.c" => %(#ifdef RS_PRIVATE_VM\n#include <ruby.h>\n#include "vm_core.h"\n),
                          "binding/c.c" => "rb_memerror();\n")
  end

  def test_a_later_folder_or_another_recorder_is_refused
    assert_equal ["os/a.h:2: os/ must not include vm/b.h", "trace/a.c:1: trace/ must not include sample/state.h",
                  "util/a.c:1: util/ must not include ../vm/b.h"],
                 problems("os/a.h" => %(\n#include "vm/b.h"), "trace/a.c" => %(#include "sample/state.h"),
                          "util/a.c" => %(#include "../vm/b.h"))
  end

  def test_rubys_headers_are_refused_above_vm
    assert_equal ["remote/a.c:1: remote/ must not include ruby/debug.h", "sites/a.c:1: sites/ must not include iseq.h",
                  "tables/a.c:1: tables/ must not include ruby.h"],
                 problems("remote/a.c" => "#include <ruby/debug.h>", "sites/a.c" => %(#include "iseq.h"),
                          "tables/a.c" => "#  include <ruby.h>")
  end

  def test_raising_a_branch_on_the_private_vm_and_an_unknown_folder_are_refused
    assert_equal ["memory/a.c:1: only binding/ may raise", "memory/a.c:2: only vm/ may ask for RS_PRIVATE_VM",
                  "new/a.c:1: new/ is not in Layers::ROWS"],
                 problems("memory/a.c" => "rb_memerror();\n#ifdef RS_PRIVATE_VM\n", "new/a.c" => "")
  end
end
