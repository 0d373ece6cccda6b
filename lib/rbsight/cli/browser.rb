# frozen_string_literal: true

require "shellwords"
require_relative "../recording/output_path"

module Rbsight
  class CLI
    # Shows a file in the user's browser: the one that BROWSER names, else the desktop's own.
    module Browser
      OPENERS = case RUBY_PLATFORM
                when /darwin/ then [%w[open]]
                when /mingw/ then [%w[rundll32 url.dll,FileProtocolHandler]]
                else [%w[xdg-open], %w[wslview], %w[sensible-browser]]
                end.freeze
      # So that Ctrl-C here does not end the browser.
      OWN_GROUP = { (RUBY_PLATFORM.include?("mingw") ? :new_pgroup : :pgroup) => true }.freeze
      # An opener that fails does so at once. One that is still running is the browser itself.
      PATIENCE_S = 1

      class << self
        def open(path)
          path = Recording::OutputPath.absolute(path)
          return if commands(path).any? { started?(_1) }

          raise Error, "saved #{path}, but no browser would open it: set BROWSER, or open it yourself"
        end

        private

        # By convention BROWSER is a list of commands, in which %s stands for the page.
        def commands(path)
          chosen = ENV.fetch("BROWSER", "").split(File::PATH_SEPARATOR).map { words_of(_1) }.reject(&:empty?)
          return OPENERS.map { _1 + [path] } if chosen.empty?

          chosen.map do |program, *arguments|
            [program, *(arguments.any?(/%s/) ? arguments.map { |word| word.gsub("%s") { path } } : [*arguments, path])]
          end
        end

        def words_of(command)
          File.file?(command) ? [command] : command.shellsplit
        rescue ArgumentError
          raise Error, "BROWSER has an unmatched quote: #{command}"
        end

        # With an argument, which there always is, no shell is involved.
        def started?(command)
          program, *arguments = command
          pid = spawn(program, *arguments, in: File::NULL, out: File::NULL, err: File::NULL, **OWN_GROUP)
          waiter = Process.detach(pid)
          waiter.join(PATIENCE_S).nil? || waiter.value.success?
        rescue SystemCallError
          false
        end
      end
    end
  end
end
