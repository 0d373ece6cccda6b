# frozen_string_literal: true

# JRuby records through lib/rbsight/jruby.rb, and has nothing to build.
unless RUBY_ENGINE == "ruby"
  File.write("Makefile", "all install clean:\n")
  exit
end

require "mkmf"

# rubocop:disable Style/GlobalVars -- mkmf is configured through globals
SERIES = RUBY_VERSION[/\d+\.\d+/]
KNOWN_SERIES = %w[3.1 3.2 3.3 3.4 4.0].freeze
WINDOWS = RUBY_PLATFORM.match?(/mingw|mswin/)
# --enable-portable is --disable-private-vm and --enable-portable-os together.
PORTABLE = enable_config("portable", false)
PORTABLE_OS = enable_config("portable-os", PORTABLE)
LINUX = RUBY_PLATFORM.include?("linux") && !PORTABLE_OS
PRIVATE_VM = !WINDOWS && enable_config("private-vm", !PORTABLE)
LINUX_ONLY = %w[os/socket os/timer agent/* binding/services sample/triggers/timers sample/triggers/sleepers
                sample/triggers/native_threads os/memory_reader remote/*].map { "#{_1}.c" }.freeze
PRIVATE_VM_ONLY = %w[vm/private/* sites/* sample/native/* trace/frame_hook trace/other_ractors counts/frames
                     memory/by_marks binding/call_sites].map { "#{_1}.c" }.freeze
OBJSPACE = %w[rb_obj_memsize_of rb_objspace_each_objects rb_objspace_reachable_objects_from
              rb_objspace_reachable_objects_from_root].freeze

abort "rbsight needs GCC or Clang. On Windows, use a RubyInstaller Ruby." if RUBY_PLATFORM.include?("mswin")

# The newest headers of this series that are not newer than this Ruby: layouts change between patch releases.
def private_headers
  return if !PRIVATE_VM || !KNOWN_SERIES.include?(SERIES) || RUBY_PATCHLEVEL.negative?

  require "datadog/ruby_core_source"
  root = File.dirname(Datadog::RubyCoreSource.method(:create_makefile_with_core).source_location.first)
  patch = ->(name) { name[/\d+\.\d+\.(\d+)/, 1].to_i }
  folder = Dir.glob("ruby_core_source/ruby-#{SERIES}.*-p[0-9]*", base: root)
              .select { patch.call(_1) <= patch.call(RUBY_VERSION) }.max_by(&patch)
  folder && File.join(root, folder)
rescue LoadError
  nil
end

def sources
  left_out = [*(LINUX_ONLY unless LINUX), *(PRIVATE_VM_ONLY unless $defs.include?("-DRS_PRIVATE_VM"))]
  Dir.glob("*/**/*.c", base: __dir__) - Dir.glob(left_out, base: __dir__)
end

# Away from Linux, where the code that reads the VM is not tested, an error in it must not fail the install.
def reads_vm?(include_flag)
  return false unless try_compile(%(#include <ruby.h>\n#include "vm_core.h"\n#include "iseq.h"), include_flag)

  flags = "#{include_flag} -I#{__dir__.quote} -DRS_PRIVATE_VM #{$defs.join(" ")} -O0"
  private_sources = Dir.glob([*PRIVATE_VM_ONLY, "vm/*.c", "memory/*.c"], base: __dir__).uniq
  LINUX || private_sources.all? { try_compile(%(#include "#{_1}"), flags) }
end

$defs << "-DRS_PORTABLE_OS" if PORTABLE_OS
$defs << "-D_GNU_SOURCE"
have_func("iconv_open", "iconv.h") || (have_library("iconv") && have_func("iconv_open", "iconv.h"))
have_header("dlfcn.h")
have_func("rb_class_attached_object")
have_func("rb_internal_thread_add_event_hook", "ruby/thread.h")
%w[rb_postponed_job_preregister rb_profile_thread_frames rb_debug_inspector_current_depth].each do |name|
  have_func(name, "ruby/debug.h")
end
$defs << "-DRS_OBJSPACE" if enable_config("objspace", true) && OBJSPACE.all? { have_func(_1) }

headers = private_headers
include_flag = headers && "-isystem #{headers.quote}"
if headers && reads_vm?(include_flag)
  $INCFLAGS << " #{include_flag}"
  $defs << "-DRS_PRIVATE_VM"
else
  $defs << "-DRS_LACKS_HEADERS" if PRIVATE_VM && LINUX
  message "rbsight: no private VM headers for Ruby #{RUBY_VERSION}; building on the public API alone\n"
end

if WINDOWS
  abort "rbsight needs MinGW's winpthreads" unless have_library("pthread")
  $defs << "-include os/windows/gaps.h"
end
# Ruby's own headers are not ours to keep free of warnings.
$INCFLAGS.gsub!(/-I(\$\((?:arch_)?hdrdir\)\S*)/, '-isystem \1')
$warnflags = "-Wall -Wextra -Wshadow -Wno-unused-parameter#{" -Werror" if ENV["RBSIGHT_WERROR"] == "1"}"
$CFLAGS << " -std=gnu11 -O2 $(warnflags)"
append_cflags(%w[-fvisibility=hidden -fno-strict-aliasing -fno-plt])

# mkmf knows only one flat folder, so each object has a rule of its own, and a name that holds its path.
objects = sources.to_h { [_1, "#{_1.delete_suffix(".c").tr("/", "-")}.#{$OBJEXT}"] }
$srcs = []
$objs = objects.values
$CFLAGS << " -MMD"
$cleanfiles << "*.d"
create_makefile("rbsight/#{SERIES}/rbsight")
rules = objects.map do |source, object|
  "#{object}: $(srcdir)/#{source}\n\t$(ECHO) compiling #{source}\n" \
    "\t$(Q) $(CC) $(INCFLAGS) $(CPPFLAGS) $(CFLAGS) $(COUTFLAG)$@ -c $(srcdir)/#{source}\n"
end
File.write("Makefile", ["", *rules, "-include $(OBJS:.#{$OBJEXT}=.d)\n"].join("\n"), mode: "a")
# rubocop:enable Style/GlobalVars
