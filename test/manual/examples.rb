# frozen_string_literal: true

require_relative "../support/workspace"

# The commands and programs in the manual's code blocks. examples_check.rb runs all but those that are listed here.
module Examples
  PAGES = Dir[File.join(Workspace::ROOT, "{README.md,docs/*.md}")]
          .to_h { [_1, File.read(_1, encoding: "UTF-8")] }.freeze
  NOT_RUN = {
    "is a synopsis" => /\Arbsight .* \[[^\]]+\]|\Arbsight .*FILE\.\.\./,
    "is a check of its own in .ci/run" => %r{\A(?:bin/demo|bin/test|gem build)\b},
    "needs a running server; test:agent runs it" =>
      %r{\A(?:bundle exec )?rbsight (?:attach|top|dump) |puma -C config/puma.rb|tmp/profiles/period-},
    "needs Rails under Puma; test:web does the same" => %r{rbsight/railtie},
    "needs Go; test:exports gives it the same file" => /go tool pprof/,
    "needs a Git repository; test/diff does the same" => /rbsight compare --git /,
    "names a server" => %r{https?://|localhost},
    "needs JRuby; test:jruby does the same" => /-- jruby /
  }.freeze

  # What starts a command in a block of each language. YAML is for the steps of GitHub Actions.
  PROMPTS = { "sh" => "", "procfile" => "web: ", "console" => "$ ", "text" => "$ ", "" => "$ ",
              "yaml" => "      - run: " }.freeze

  # `language` is :sh for one command, :ruby for a program, or :diff for a fix to a file of docs/examples.
  # `shown` is the output under it in a console block.
  Example = Struct.new(:page, :language, :text, :shown) do
    def excuse = NOT_RUN.find { |_, pattern| pattern.match?(text) }&.first
  end

  class << self
    def all
      PAGES.flat_map do |page, text|
        text.scan(/^ *```(\w*)\n(.*?)^ *```/m).flat_map { |language, code| in_block(page, language, code) }
      end
    end

    private

    # A block without a language shows output, and may show the command too.
    def in_block(page, language, code)
      return [Example.new(page, language.to_sym, code, [])] if %w[ruby diff].include?(language)

      prompt = PROMPTS.fetch(language) { raise "#{page} has a block of #{language}, which nothing runs" }
      steps = code.gsub("\\\n", " ").lines(chomp: true).slice_before { _1.start_with?(prompt) }
      steps.filter_map do |command, *shown|
        next unless command.start_with?(prompt) && !command.match?(/\A\s*(?:#|\z)/)

        Example.new(page, :sh, command.delete_prefix(prompt), language == "console" ? shown : [])
      end
    end
  end
end
