# frozen_string_literal: true

require "fileutils"
require "rake"
require "rbconfig"

# Builds a C extension out of tree, so that several Rubies can share one checkout.
class Extension
  include FileUtils

  # Where the library looks for its build, from the root of a checkout.
  def self.library = "lib/rbsight/#{RUBY_VERSION[/\A\d+\.\d+/]}/rbsight.#{RbConfig::CONFIG["DLEXT"]}"

  def initialize(source_dir, build_dir, *flags)
    @flags = flags
    @source_dir = File.expand_path(source_dir)
    @build_dir = File.expand_path(build_dir)
  end

  # Brings `target` up to date, whose file name is the one that the Makefile builds.
  def build(target)
    mkdir_p(@build_dir)
    File.open("#{@build_dir}.lock", File::RDWR | File::CREAT) do |lock|
      lock.flock(File::LOCK_EX)
      configure unless File.exist?(stamp) && File.read(stamp) == configuration
      sh "make", "-s", "-j2", "-C", @build_dir, verbose: false
      publish(File.join(@build_dir, File.basename(target)), target)
    end
  end

  private

  def stamp = File.join(@build_dir, "configuration")
  def sources(pattern) = Dir.glob(pattern, base: @source_dir).map { |path| File.join(@source_dir, path) }

  def configuration
    scripts = sources("**/*.rb").map { |path| File.binread(path) }
    [RbConfig.ruby, @flags, ENV.slice("RBSIGHT_WERROR"), sources("**/*.{c,h}"), scripts].inspect
  end

  def configure
    rm_rf(@build_dir)
    mkdir_p(@build_dir)
    sh RbConfig.ruby, File.join(@source_dir, "extconf.rb"), *@flags, chdir: @build_dir, verbose: false
    File.write(stamp, configuration)
  end

  # By rename: overwriting a library in place crashes the processes that have it mapped.
  def publish(built, target)
    return if File.exist?(target) && identical?(built, target)

    mkdir_p(File.dirname(target))
    partial = "#{target}.#{Process.pid}"
    cp(built, partial)
    File.rename(partial, target)
  end
end
