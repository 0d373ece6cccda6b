# frozen_string_literal: true

require "shellwords"
require_relative "command"
require_relative "flag_list"

module Rbsight
  class CLI
    # rbsight completions
    class CompletionsCommand < Command
      BANNER = <<~TEXT
        Usage: rbsight completions bash|zsh

        Prints a script that completes rbsight's commands, flags and their values.

            eval "$(rbsight completions bash)"    # in ~/.bashrc
            eval "$(rbsight completions zsh)"     # in ~/.zshrc, after compinit
      TEXT
      SHELLS = %w[bash zsh].freeze
      # After the first operand of these, the flags are another program's.
      RUNNERS = %w[record continuous].freeze

      private

      def define_flags(_parser) = nil

      def call(operands)
        raise ArgumentError, "completions needs one shell: bash or zsh" unless operands.one?

        out.puts(Recording::Suggestion.pick("shell", operands.fetch(0), SHELLS) == "bash" ? bash : zsh)
        0
      end

      def bash
        <<~BASH
          _rbsight() {
            local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words= i
            COMPREPLY=()
            for ((i = 2; i < COMP_CWORD; i++)); do [[ ${COMP_WORDS[i]} == -- ]] && return; done
            # Bash splits --mode=trace into three words.
            [[ $word == = ]] && word=
            [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}
            case $COMP_CWORD,${COMP_WORDS[1]},$previous,$word in
              1,*|2,help,*) words='#{COMMANDS.keys.join(" ")}' ;;
          #{COMMANDS.keys.flat_map { bash_cases(_1) }.join("\n")}
              2,completions,*) words='#{SHELLS.join(" ")}' ;;
            esac
            COMPREPLY=($(compgen -W "$words" -- "$word"))
          }
          complete -o default -F _rbsight rbsight
        BASH
      end

      def bash_cases(command)
        list = FlagList.of(command)
        values = list.select { _1.choices.any? }.map do |flag|
          "    #{flag.names.map { "*,#{command},#{_1},*" }.join("|")}) words='#{flag.choices.join(" ")}' ;;"
        end
        [*values, "    *,#{command},*,-*) words='#{list.flat_map(&:names).join(" ")}' ;;"]
      end

      def zsh
        <<~ZSH
          #compdef rbsight
          _rbsight() {
            local -a known=(#{COMMANDS.map { |name, what| "#{name}:#{what}" }.shelljoin})
            if ((CURRENT == 2)) || [[ $words[2] == help ]]; then _describe command known; return; fi
            shift words
            ((CURRENT--))
            case $words[1] in
          #{COMMANDS.keys.map { "    #{_1}) _arguments -S #{zsh_arguments(_1).shelljoin} ;;" }.join("\n")}
            esac
          }
          if [[ $funcstack[1] == _rbsight ]]; then _rbsight "$@"; else compdef _rbsight rbsight; fi
        ZSH
      end

      def zsh_arguments(command)
        specs = FlagList.of(command).flat_map { |flag| flag.names.map { zsh_flag(_1, flag) } }
        [*specs, zsh_operands(command)]
      end

      def zsh_flag(name, flag)
        help = "[#{flag.help.gsub(/[\[\]:\\]/) { "\\#{_1}" }}]"
        argument = flag.argument or return "*#{name}#{help}"
        action = argument.match?(/FILE|FOLDER|PATH/) ? "_files" : " "
        action = "(#{flag.choices.join(" ")})" if flag.choices.any?
        "*#{name}#{name.start_with?("--") ? "=" : "+"}#{help}:#{argument}:#{action}"
      end

      def zsh_operands(command)
        case command
        when *RUNNERS then "(-)*:::command:{_normal; ((CURRENT == 1)) && _files}"
        when "dump", "top", "attach" then ":process:_pids"
        when "completions" then ":shell:(#{SHELLS.join(" ")})"
        else "*:file:_files"
        end
      end
    end
  end
end
