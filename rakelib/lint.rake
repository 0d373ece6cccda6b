# frozen_string_literal: true

require "shellwords"
require_relative "support/layers"

c_files = FileList["{ext,test,bench}/**/*.{c,h}"]

def linter(*command) = sh(*GemSet.named("lint").install.exec_command(*command), verbose: false)

# The extension's own preprocessor flags, with Ruby's headers marked as the system's so that their macros pass.
def extension_flags
  rule = "print-flags:\n\t@echo $(INCFLAGS) $(CPPFLAGS)\n"
  build_dir = "tmp/build/#{RUBY_VERSION}"
  flags = IO.popen(["make", "-s", "-C", build_dir, "-f", "Makefile", "-f", "-", "print-flags"], "r+") do |make|
    make.write(rule)
    make.close_write
    make.read.shellsplit
  end
  flags.flat_map do |flag|
    next flag unless flag.start_with?("-I")

    directory = File.expand_path(flag.delete_prefix("-I"), build_dir)
    directory.start_with?(File.expand_path("ext")) ? "-I#{directory}" : ["-isystem", directory]
  end
end

# A Ruby built by a newer compiler includes <stdckdint.h>, which an older clang lacks. Ruby can do without its contents.
def missing_header_flags
  FileUtils.mkdir_p("tmp/build/include")
  FileUtils.touch("tmp/build/include/stdckdint.h")
  %w[-idirafter tmp/build/include]
end

# How many states the analyser may explore in one function. Its own default is 225,000.
def analyser_budget_flags
  nodes = ENV.fetch("TIDY_NODES", nil) or return []
  ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=#{Integer(nodes)}"]
end

namespace :lint do
  desc "Check Ruby style"
  task(:rubocop) { linter "rubocop" }

  desc "Check lib/ against sig/"
  task(:steep) { linter "steep", "check", "--jobs", "2" }

  desc "Check C layout"
  task(:format) { sh "clang-format", "--dry-run", "-Werror", *c_files, verbose: false }

  desc "Check that each C folder includes only those above it"
  task :layers do
    problems = Layers.new("ext/rbsight").problems
    warn problems
    raise "the C folders are out of order" if problems.any?
  end

  desc "Analyse the C code (TIDY_NODES=25000 for a quicker, shallower pass)"
  task tidy: :compile do
    flags = ["-Iext/rbsight", *extension_flags, *missing_header_flags, *analyser_budget_flags]
    # A process per file: the analyser carries state from one file to the next and then misreads va_list.
    IO.popen(["xargs", "-P2", "-I{}", "clang-tidy", "--quiet", "{}", "--", *flags], "w") do |xargs|
      xargs.puts(c_files.grep(/\.c\z/))
    end
    raise "clang-tidy found problems" unless Process.last_status.success?
  end
end

desc "Run every linter (needs Ruby 3.3 or later, clang-format, clang-tidy and Node.js)"
task :lint do
  failed = %w[lint:rubocop lint:steep lint:format lint:layers lint:tidy lint:eslint lint:tsc
              lint:bundle].reject do |name|
    puts name
    Rake::Task[name].invoke
    true
  rescue RuntimeError => e
    warn e.message.lines.first[0, 120]
    false
  end
  abort "Failed: #{failed.join(", ")}" if failed.any?
end

desc "Apply clang-format and RuboCop's safe corrections"
task :format do
  sh "clang-format", "-i", *c_files, verbose: false
  linter "rubocop", "--autocorrect"
end
