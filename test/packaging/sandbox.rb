# frozen_string_literal: true

require "fileutils"
require "json"
require "open3"
require "rbconfig"
require "tmpdir"

# A directory outside the checkout with a gem home of its own, which starts with the header gem alone.
class Sandbox
  class CommandFailed < StandardError; end

  ROOT = File.expand_path("../..", __dir__)
  SCRIPT = <<~RUBY
    def fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
    puts fib(10)
  RUBY
  SCRIPT_OUTPUT = "55\n"
  FIB_CALLS = 177

  def self.specification = Gem::Specification.load(File.join(ROOT, "rbsight.gemspec"))

  def initialize
    @directory = File.realpath(Dir.mktmpdir("rbsight-packaging"))
    Minitest.after_run { FileUtils.rm_rf(@directory) }
    write("app/script.rb", SCRIPT)
    install(Gem::Specification.find_by_name("datadog-ruby_core_source").cache_file)
  end

  def path(name) = File.join(@directory, name)

  def write(name, text)
    FileUtils.mkdir_p(File.dirname(path(name)))
    File.write(path(name), text)
  end

  def install(gem_file)
    run(tool("gem"), "install", "--local", "--no-document", "--ignore-dependencies",
        "--install-dir", path("gems"), "--bindir", path("gems/bin"), gem_file)
  end

  # One of this Ruby's own programs, which Debian names with a version.
  def tool(name) = File.join(RbConfig::CONFIG["bindir"], RbConfig::CONFIG["ruby_install_name"].sub("ruby", name))

  # Returns the command's standard output.
  def run(*command, chdir: path("app"))
    output, errors, status = Open3.capture3(env, *command, chdir:, unsetenv_others: true)
    raise CommandFailed, "#{command.join(" ")}: #{status}\n#{output}#{errors}" unless status.success?

    output
  end

  # Returns the id of the process once it has printed a line.
  def start(*command)
    IO.pipe do |reader, writer|
      pid = spawn(env, *command, out: writer, chdir: path("app"), unsetenv_others: true)
      writer.close
      reader.gets ? pid : raise(CommandFailed, "#{command.join(" ")}: #{Process.wait2(pid).last}")
    end
  end

  # How often the profile says that the script's method was called.
  def fib_calls(*rbsight, profile)
    functions = JSON.parse(run(*rbsight, "report", profile, "-f", "json")).fetch("functions")
    functions.find { |function| function["name"] == "Object#fib" }&.fetch("calls")
  end

  private

  def env
    { "HOME" => @directory, "GEM_HOME" => path("gems"), "GEM_PATH" => path("gems"), "LANG" => "C.UTF-8",
      "PATH" => [path("gems/bin"), RbConfig::CONFIG["bindir"], ENV.fetch("PATH")].join(File::PATH_SEPARATOR),
      "MAKEFLAGS" => "-j2", "BUNDLE_SILENCE_ROOT_WARNING" => "1", "RBSIGHT_SOCKET_FOLDER" => path("sockets") }
  end
end
