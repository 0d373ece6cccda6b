# frozen_string_literal: true

require "mkmf"

# rubocop:disable Style/GlobalVars -- mkmf is configured through globals
SERIES = RUBY_VERSION[/\d+\.\d+/]
KNOWN_SERIES = %w[3.1 3.2 3.3 3.4 4.0].freeze
LAYERS = %w[core os vm record binding].freeze

# The newest headers of this series that are not newer than this Ruby: layouts change between patch releases.
def private_headers
  return if !KNOWN_SERIES.include?(SERIES) || RUBY_PATCHLEVEL.negative? || !enable_config("private-vm", true)

  require "datadog/ruby_core_source"
  root = File.dirname(Datadog::RubyCoreSource.method(:create_makefile_with_core).source_location.first)
  patch = ->(name) { name[/\d+\.\d+\.(\d+)/, 1].to_i }
  folder = Dir.glob("ruby_core_source/ruby-#{SERIES}.*-p[0-9]*", base: root)
              .select { patch.call(_1) <= patch.call(RUBY_VERSION) }.max_by(&patch)
  folder && File.join(root, folder)
rescue LoadError
  nil
end

headers = private_headers
include_flag = headers && "-isystem #{headers.quote}"
if headers && try_compile(%(#include <ruby.h>\n#include "vm_core.h"\n#include "iseq.h"), include_flag)
  $INCFLAGS << " #{include_flag}"
  $defs << "-DRS_PRIVATE_VM"
else
  message "rbsight: no private VM headers for Ruby #{RUBY_VERSION}; building on the public API alone\n"
end

have_func("iconv_open", "iconv.h") || (have_library("iconv") && have_func("iconv_open", "iconv.h"))
have_header("dlfcn.h")
have_func("rb_class_attached_object")
have_func("rb_postponed_job_preregister", "ruby/debug.h")

$defs << "-D_GNU_SOURCE"
# Ruby's own headers are not ours to keep free of warnings.
$INCFLAGS.gsub!(/-I(\$\((?:arch_)?hdrdir\)\S*)/, '-isystem \1')
$warnflags = "-Wall -Wextra -Wshadow -Wno-unused-parameter#{" -Werror" if ENV["RBSIGHT_WERROR"] == "1"}"
$CFLAGS << " -std=gnu11 -O2 $(warnflags)"
append_cflags(%w[-fvisibility=hidden -fno-strict-aliasing -fno-plt])

$srcs = LAYERS.flat_map { Dir.glob("#{_1}/*.c", base: __dir__) }.map { File.basename(_1) }
$VPATH.concat(LAYERS.map { "$(srcdir)/#{_1}" })
create_makefile("rbsight/#{SERIES}/rbsight")
own_headers = Dir.glob("*/*.h", base: __dir__).map { "$(srcdir)/#{_1}" }
File.write("Makefile", "\n$(OBJS): #{own_headers.join(" ")}\n", mode: "a")
# rubocop:enable Style/GlobalVars
