# frozen_string_literal: true

require_relative "core_tests"

# The C tests, built for another system and run under its emulator.
class CrossTests < CoreTests
  # They unwind, or run, x86-64 code in their own ELF process.
  NATIVE_ONLY = %w[test/ext/unwind/jit_code_test.c test/ext/unwind/unwind_test.c].freeze

  def initialize = super("tmp/build/cross-#{self.class::NAME}")

  def run(tests = Dir["test/ext/*/*_test.c"] - NATIVE_ONLY)
    self.class::PACKAGES.each { |tool, package| find(tool) or abort "#{tool} is missing: install #{package}" }
    super
  end

  private

  # Debian keeps Wine's own programs off the PATH.
  def find(tool)
    folders = [*ENV.fetch("PATH").split(File::PATH_SEPARATOR), "/usr/lib/wine"]
    folders.map { File.join(_1, tool) }.find { File.executable?(_1) }
  end

  def compiler = [self.class::PACKAGES.keys.first]
  def own_flags = %w[-O1 -static -Wno-maybe-uninitialized]
  def where = " on #{self.class::NAME}"

  # With qemu-user.
  class Arm < CrossTests
    NAME = "aarch64"
    PACKAGES = { "aarch64-linux-gnu-gcc" => "gcc-aarch64-linux-gnu and libc6-dev-arm64-cross",
                 "qemu-aarch64" => "qemu-user" }.freeze

    private

    def command(program) = ["qemu-aarch64", program]
  end

  # With Wine, in a prefix of its own.
  class Windows < CrossTests
    NAME = "windows"
    PACKAGES = { "x86_64-w64-mingw32-gcc" => "gcc-mingw-w64-x86-64-win32", "wine64" => "wine64",
                 "wineserver" => "wine64" }.freeze

    def run
      super
    ensure
      system(env, find("wineserver"), "-k") if find("wineserver")
    end

    private

    # Without these overrides a new prefix offers to download Mono and Gecko.
    def env
      { "WINEPREFIX" => File.join(@build_dir, "prefix"), "WINEDEBUG" => "-all", "LC_ALL" => "C.UTF-8",
        "WINEDLLOVERRIDES" => "mscoree,mshtml,winemenubuilder.exe=", "DISPLAY" => nil }
    end

    def program_name(name) = "#{name}.exe"
    def command(program) = [env, find("wine64"), program]
  end
end
