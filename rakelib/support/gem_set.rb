# frozen_string_literal: true

require "digest"
require "fileutils"
require "rbconfig"

# The gems of one Gemfile, installed under vendor/ for the running Ruby. Bundler installs them and plain RubyGems
# finds them, so the many Rubies that tests and benchmarks start do not load Bundler.
class GemSet
  class InstallError < StandardError; end

  ROOT = File.expand_path("../..", __dir__)

  def self.development = new("bundle", File.join(ROOT, "Gemfile"))
  def self.named(name) = new(name, File.join(ROOT, "gemfiles", "#{name}.gemfile"))

  # Makes this process's children see the development gems and no Bundler, even under `bundle exec`.
  def self.export_development
    ENV.replace(Bundler.original_env.except("BUNDLE_GEMFILE")) if defined?(Bundler.original_env)
    ENV.update(development.env)
  end

  def initialize(name, gemfile)
    @gemfile = gemfile
    @base = File.join(ROOT, "vendor", name)
  end

  def home = File.join(@base, RUBY_ENGINE, RbConfig::CONFIG["ruby_version"])

  # A trailing separator makes RubyGems append its default path.
  def env
    paths = [home, *ENV.fetch("GEM_PATH", "").split(File::PATH_SEPARATOR)].uniq
    { "GEM_PATH" => paths.join(File::PATH_SEPARATOR) + File::PATH_SEPARATOR }
  end

  # Arguments for `system` that run a program with exactly this set's gems.
  def exec_command(*command) = bundle_command("exec", *command)

  # The installed version of a gem, as Bundler resolved it.
  def version_of(name) = File.read("#{own_gemfile}.lock")[/^ {4}#{Regexp.escape(name)} \((.+)\)$/, 1]

  def install
    FileUtils.mkdir_p(home)
    File.open(File.join(home, "installed"), File::RDWR | File::CREAT) do |stamp|
      stamp.flock(File::LOCK_EX)
      next if stamp.read == fingerprint

      stamp.truncate(0)
      bundle_install
      stamp.pwrite(fingerprint, 0)
    end
    self
  end

  private

  # Each Ruby resolves into a lockfile of its own, since several share one checkout.
  def own_gemfile = File.join(home, "Gemfile")

  def fingerprint
    sources = [@gemfile, File.join(ROOT, "rbsight.gemspec")].map { |path| File.binread(path) }
    Digest::SHA256.hexdigest([RUBY_VERSION, RbConfig.ruby.b, ROOT.b, *sources].join("\0"))
  end

  def bundle_install
    warn "Installing #{File.basename(@gemfile)} for Ruby #{RUBY_VERSION}"
    File.write(own_gemfile, "eval_gemfile #{@gemfile.inspect}\n")
    FileUtils.rm_f("#{own_gemfile}.lock")
    return if system(*bundle_command("install", "--quiet"), out: :err)

    raise InstallError, "could not install #{File.basename(@gemfile)} for Ruby #{RUBY_VERSION}"
  end

  def bundle_command(*arguments)
    [{ "BUNDLE_GEMFILE" => own_gemfile, "BUNDLE_PATH" => @base },
     RbConfig.ruby, "-e", 'load Gem.activate_bin_path("bundler", "bundle")', "--", *arguments]
  end
end
