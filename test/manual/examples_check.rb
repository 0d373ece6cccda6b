# frozen_string_literal: true

require_relative "../test_helper"
require_relative "examples"

# Runs each page's examples from top to bottom, in a copy of a small project.
class ExamplesCheck < TestCase
  PROJECT = File.expand_path("../programs/manual", __dir__)
  # What a page may assume was recorded before.
  PROFILES = %w[profile old new old-1 old-2 new-1 new-2].map { "#{_1}.rbsight" }.freeze
  TABLE_HEADING = /\A *(?:[a-z%. ]+  )+[a-z ]+\z/
  TEXT_REPORT = /\A(?:bundle exec )?rbsight (?:report|diff)\b(?!.*(?:\||--open|-f (?!flat|graph|tree|annotate)))/

  Examples.all.reject(&:excuse).group_by(&:page).each do |page, examples|
    define_method(:"test_#{File.basename(page, ".md")}") do
      set_up_project
      examples.each do |example|
        result = example.language == :ruby ? run_program(example.text) : run_command(example.text)

        assert_equal [0, []], [result.status, result.err.lines.grep(/\Arbsight: /)], "#{example.text}\n#{result.err}"
        assert_output_has_its_shape(example, result) if example.language == :sh
      end
    end
  end

  private

  def assert_output_has_its_shape(example, result)
    command = example.text.sub(/ +#.*/, "")
    printed = (result.out + result.err).lines.map { shape(_1) }
    first, *rest = example.shown.grep(/\S/)
    [*first, *rest.grep(TABLE_HEADING)].each { assert_includes printed, shape(_1), command }
    return unless command.match?(/\A(?:bundle exec )?rbsight /)

    file = command[/ (?:-o|>) ([^\s|]+)/, 1]
    return assert_operator(File.size(path(file)), :>, 0, command) if file && !file.end_with?("/") && file != "-"

    assert_match(/\Arbsight \w+.*: /, result.out, command) if command.match?(TEXT_REPORT)
  end

  # A line without its figures and padding.
  def shape(line) = line.gsub(/\d[\d,.]*(?: (?:[mµn]?s|[kMG]?B)\b)?/, "N").split.join(" ")

  def set_up_project
    FileUtils.cp_r(["#{PROJECT}/.", *Dir[File.join(Workspace::ROOT, "docs/examples/*")]], workspace.dir)
    invoices = File.read(path("invoices.rb")).gsub("200_000", "2_000")
    write("docs/examples/invoices.rb", invoices)
    PROFILES.each { earlier_profile.save(path(_1)) }
  end

  # Of allocations, so that no comparison finds a difference.
  def earlier_profile
    Rbsight.profile(mode: :trace, measure: :allocations) do
      Rbsight.label(job: "import", route: "GET /users") { Array.new(1000) { Object.new } }
    end
  end

  def env
    programs = [path("bin"), File.join(Workspace::ROOT, "exe"), *Gem.path.map { File.join(_1, "bin") }]
    { "PATH" => [*programs, ENV.fetch("PATH")].join(File::PATH_SEPARATOR), "RUBYLIB" => Workspace::LIB,
      "BROWSER" => "true", "TMPDIR" => workspace.dir, "RBSIGHT_SOCKET_FOLDER" => path("sockets") }
  end

  def run_command(text) = workspace.run("bash", "-e", "-o", "pipefail", "-c", text, env:)

  def run_program(text)
    contexts = ["-r./context", *("-r./in_a_test" if text.match?(/^(?:assert_|expect )/))]
    ruby(text, *contexts, env:)
  end
end
