# frozen_string_literal: true

require "shellwords"

module Rbsight
  class CLI
    # What a profile says of the command that was recorded. Any argument may be a password, so a word is kept only
    # where its place shows it to be a program, a script or a subcommand.
    module CommandLine
      RUBY = /\A(?:j|truffle)?ruby[\d.]*\z/
      SHELLS = %w[sh bash dash zsh].freeze
      # These run the command that follows `exec`.
      MANAGERS = %w[bundle bundler rbenv asdf].freeze
      # These run a command that follows their own flags and values.
      WRAPPERS = %w[env time timeout nice nohup sudo taskset stdbuf].freeze
      WITH_SUBCOMMAND = (MANAGERS + %w[rails rake gem make hanami jekyll spring thor rbsight]).freeze
      RUBY_FLAGS_WITH_VALUE = %w[-C -E -I -r --enable --disable --encoding --external-encoding
                                 --internal-encoding].freeze

      class << self
        def whole(words)
          words.map { Report::Terminal.safe(_1) }.map { _1.match?(/\s|\A\z/) ? "'#{_1}'" : _1 }.join(" ")
        end

        # A single word may be a line for the shell.
        def without_arguments(words)
          words = words.map(&:b)
          whole(command(words.one? && !File.file?(words.first) ? words.first.shellsplit : words))
        rescue ArgumentError
          ""
        end

        private

        def command(words)
          program, *rest = words
          program && path?(program) ? [program, *after(name_of(program), rest)] : []
        end

        def after(name, words)
          case name
          when RUBY then after_ruby(words)
          when *SHELLS then words.first(1).select { _1 == "-c" || (path?(_1) && File.file?(_1)) }
          when *WRAPPERS then command(wrapped(name, words))
          when *WITH_SUBCOMMAND then subcommand(name, words)
          else words.first(1).select { script?(_1) }
          end
        end

        def after_ruby(words)
          flag, *rest = words
          return command(words) unless flag&.start_with?("-")
          return ["-e"] if flag.match?(/\A-[acdlnpsvwy]*e/)
          return [] if flag == "-"

          rest = rest.drop(1) if RUBY_FLAGS_WITH_VALUE.include?(flag)
          # After a flag that we do not know, the next word may be its value.
          rest.first(1).all? { _1.start_with?("-") || known?(_1) || File.file?(_1) } ? after_ruby(rest) : []
        end

        def wrapped(name, words)
          words = words.drop_while { _1.match?(/\A\w+=/) }
          name == "env" && !words.first&.start_with?("-") ? words : words.drop_while { !known?(_1) }
        end

        # A task's own arguments follow it in brackets.
        def subcommand(name, words)
          word, *rest = words
          return [word, *command(rest)] if word == "exec" && MANAGERS.include?(name)

          [*word&.[](/\A[a-z][\w:-]*(?=\[|\z)/)]
        end

        def name_of(program) = File.basename(program).sub(/\.(?:exe|bat|cmd)\z/i, "")
        def path?(word) = word.match?(%r{\A(?!-)[\w./+~-]+\z}) || File.file?(word)
        def script?(word) = word.end_with?(".rb", ".ru") && path?(word)
        def known?(word) = script?(word) || name_of(word).then { RUBY.match?(_1) || WITH_SUBCOMMAND.include?(_1) }
      end
    end
  end
end
