# frozen_string_literal: true

require "fileutils"
require "rake"
require "rbconfig"

# Compiles and links the extension against the C headers of other systems, which Zig carries. Ruby's own headers are
# those of this Ruby, less what its configuration says of Linux. Nothing is run.
class ForeignBuilds
  include FileUtils

  TARGETS = %w[aarch64-macos x86_64-macos x86_64-freebsd x86_64-linux-musl].freeze
  GLIBC_ONLY = %w[HAVE_GNU_QSORT_R HAVE_EXECINFO_H].freeze
  NOT_IN_GLIBC = %w[HAVE_STRLCAT HAVE_STRLCPY].freeze
  LINUX_ONLY = %w[HAVE_ALLOCA_H HAVE_MALLOC_H HAVE_MALLOC_USABLE_SIZE HAVE_SYS_EPOLL_H HAVE_SYS_EVENTFD_H
                  HAVE_SYS_PRCTL_H HAVE_MEMRCHR HAVE_EXPLICIT_BZERO HAVE_STRUCT_STAT_ST_ATIM].freeze
  FLAGS = %w[-std=gnu11 -O0 -Wall -Wextra -Wshadow -Wno-unused-parameter -Werror -fPIC -Iext/rbsight].freeze

  # `makefile` is that of the usual build, which has found the private headers and Ruby's optional functions.
  def initialize(zig, makefile)
    @zig = zig
    @makefile = File.read(makefile)
  end

  def run(targets = TARGETS)
    targets.product([true, false]) do |target, private_vm|
      folder = "tmp/build/foreign/#{target}"
      write_configuration(folder, target)
      sh @zig, "cc", "-target", target, *FLAGS, *ruby_flags(folder, private_vm), "-shared", *link_flags(target),
         *sources(target, private_vm), "-o", "#{folder}/rbsight.so", verbose: false
      puts "#{target}: built #{private_vm ? "with" : "without"} the private headers"
    end
  end

  private

  def linux?(target) = target.include?("linux")
  def link_flags(target) = target.end_with?("macos") ? %w[-undefined dynamic_lookup] : []

  def sources(target, private_vm)
    lists = [*("LINUX_ONLY" unless linux?(target)), *("PRIVATE_VM_ONLY" unless private_vm)]
    left_out = lists.flat_map { File.read("ext/rbsight/extconf.rb")[/^#{_1} = %w\[(.*?)\]/m, 1].split }
    Dir["ext/rbsight/*/**/*.c"] - Dir.glob(left_out.map { "ext/rbsight/#{_1}.c" })
  end

  def write_configuration(folder, target)
    absent = linux?(target) ? GLIBC_ONLY : GLIBC_ONLY + LINUX_ONLY
    lines = File.readlines(File.join(RbConfig::CONFIG["rubyarchhdrdir"], "ruby/config.h"))
    mkdir_p("#{folder}/ruby")
    File.write("#{folder}/ruby/config.h",
               [*lines.reject { absent.include?(_1.split[1]) }, *NOT_IN_GLIBC.map { "#define #{_1} 1\n" }].join)
  end

  def ruby_flags(folder, private_vm)
    definitions = @makefile[/^CPPFLAGS = .*/].scan(/-D(?:HAVE_|RS_|_GNU)\w+/) - (private_vm ? [] : ["-DRS_PRIVATE_VM"])
    headers = [folder, RbConfig::CONFIG["rubyhdrdir"], @makefile[/^INCFLAGS = .* -isystem (.*)/, 1]]
    definitions + headers.flat_map { ["-isystem", _1] }
  end
end
