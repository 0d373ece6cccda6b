# frozen_string_literal: true

require_relative "../test_helper"

# The completions, in real shells. Needs zsh.
class CompletionsCheck < TestCase
  # Types each line and a tab into an interactive zsh, and writes what the line has become.
  ZSH = <<~'ZSH'
    zmodload zsh/zpty
    zpty shell zsh -f -i
    zpty -w shell 'autoload compinit; compinit -u -D; source ./completions; bindkey -e; PS1="RE""ADY "'
    zpty -r shell seen '*READY*'
    zpty -w shell 'keep() { print -r -- $BUFFER >> lines; BUFFER="echo KE${(U):-pt}"; zle accept-line }'
    zpty -w shell 'zle -N keep; bindkey "^T" keep; echo BO""UND'
    zpty -r shell seen '*BOUND*READY*'
    for line in "$@"; do
      zpty -w -n shell "$line"$'\t\x14'
      zpty -r shell seen '*KEPT*READY*'
    done
    zpty -d shell
  ZSH

  def test_bash_offers_every_command_and_the_flags_of_its_help
    commands = assert_success(rbsight("--help")).out.scan(/^    ([a-z-]+) /).flatten

    assert_equal commands, bash("")
    commands.each do |command|
      help = assert_success(rbsight(command, "--help")).out
      flags = help.scan(/^  (?:(-\w), |    )(--\S+)/).flatten.compact

      assert_equal flags.flat_map { [_1.sub("[no-]", ""), _1.sub("[no-]", "no-")] }.uniq, bash(command, "-")
      assert_operator help.scan(/^    \S.*rbsight #{command}|^    rbsight #{command}/).size, :>=, 2, help
    end
  end

  def test_bash_offers_values_and_leaves_the_rest_to_file_names
    assert_equal %w[sample sites], bash("record", "-m", "s")
    assert_equal %w[trace], bash("record", "--mode", "=", "t")
    assert_equal %w[tree tree-html], bash("report", "-f", "tr")
    assert_equal %w[text], bash("diff", "--format", "t")
    assert_empty bash("report", "pro")
    assert_empty bash("record", "--", "ruby", "--")
  end

  def test_zsh
    write("completions", assert_success(rbsight("completions", "zsh")).out)
    write("slow_script.rb", "")
    cases = { "repo" => "report", "report -f hol" => "report -f holders", "report --hide" => "report --hide-gems",
              "record --mode=me" => "record --mode=memory", "record -q slow_scr" => "record -q slow_script.rb",
              "record -- ruby slow_scr" => "record -- ruby slow_script.rb",
              "top --sort t" => "top --sort total", "diff -o slow_scr" => "diff -o slow_script.rb" }
    assert_success(workspace.run("zsh", "-f", write("type.zsh", ZSH), *cases.keys.map { "rbsight #{_1}" },
                                 env: { "TERM" => "xterm" }))

    assert_equal cases.values.map { "rbsight #{_1}" }, File.readlines(path("lines")).map(&:strip)
  end

  def test_another_shell_is_refused
    assert_equal [2, 2], [rbsight("completions", "fish").status, rbsight("completions").status]
  end

  private

  def bash(*words)
    @script ||= write("completions", assert_success(rbsight("completions", "bash")).out)
    typing = 'source "$0"; COMP_WORDS=(rbsight "$@"); COMP_CWORD=$#; _rbsight; echo "${COMPREPLY[*]}"'
    assert_success(workspace.run("bash", "-c", typing, path("completions"), *words)).out.split
  end
end
