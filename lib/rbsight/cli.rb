# frozen_string_literal: true

require_relative "version"
require_relative "recording/errors"
require_relative "report/terminal"

module Rbsight
  # The `rbsight` command. Only exe/rbsight uses this class; the commands and their flags are the interface.
  class CLI
    COMMANDS = {
      "record" => "run a command and save its profile",
      "dump" => "print what each thread of a running process is doing",
      "attach" => "record a running process and its workers",
      "top" => "watch a running process's busiest methods",
      "continuous" => "run a command and save a profile for each period",
      "push" => "send those profiles to Pyroscope",
      "report" => "show a profile",
      "compare" => "run two commands in turns, and say which is faster and why",
      "diff" => "compare saved profiles",
      "merge" => "join profiles into one file",
      "ruby-prof" => "trace a script, with the flags of the ruby-prof command",
      "doctor" => "say what this Ruby and this machine support",
      "completions" => "print the completions for bash or zsh"
    }.freeze
    USAGE_ERROR = 2

    def self.command_class(name)
      words = name.split("-")
      require_relative "cli/#{words.join("_")}_command"
      const_get("#{words.map(&:capitalize).join}Command")
    end

    def initialize(out: $stdout, err: $stderr)
      @out = out
      @err = err
    end

    # Returns the exit status.
    def run(arguments)
      name, *rest = arguments.map { text(_1) }
      catch(:exit) { dispatch(name, rest) }.tap { @out.flush }
    rescue Errno::EPIPE
      0
    rescue Interrupt
      fail_with("interrupted", 130)
    rescue ArgumentError => e
      fail_with(e.message, USAGE_ERROR)
    rescue Error, SystemCallError, LoadError => e
      fail_with(e.message.sub(/ @ \w+ - /, ": ").sub(" - ", ": "), 1)
    end

    private

    # Arguments are UTF-8 whatever the locale says. Those that are not stay bytes, as a file's name may be.
    def text(argument) = argument.dup.force_encoding(Encoding::UTF_8).then { _1.valid_encoding? ? _1 : _1.b }

    def dispatch(name, rest)
      case name
      when nil then help(@err, USAGE_ERROR)
      when "-v", "--version", "version" then @out.puts("rbsight #{VERSION}") || 0
      when "-h", "--help", "help" then help_with((rest - %w[-h --help help]).first)
      else command(name).new(@out, @err).run(rest)
      end
    end

    def help_with(name) = name ? dispatch(name, ["--help"]) : help(@out, 0)

    def command(name)
      usual = { ".rb" => "record", ".rbsight" => "report" }[File.extname(name)]
      raise ArgumentError, "a command comes first, as in: rbsight #{usual} #{name}" if usual

      require_relative "profile"
      CLI.command_class(Recording::Suggestion.pick("command", name, COMMANDS.keys))
    end

    def help(io, status)
      io.puts "Usage: rbsight COMMAND [options]", "", *COMMANDS.map { |name, what| "    #{name.ljust(13)}#{what}" }, "",
              "Try: rbsight record -- ruby script.rb", "`rbsight COMMAND --help` lists a command's options."
      status
    end

    def fail_with(message, status)
      @err.puts "rbsight: #{Report::Terminal.safe(message)}"
      status
    end
  end
  private_constant :CLI
end
