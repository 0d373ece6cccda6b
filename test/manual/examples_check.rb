# frozen_string_literal: true

require_relative "../test_helper"
require_relative "examples"

# Runs each page's examples from top to bottom, in a copy of a small project.
class ExamplesCheck < TestCase
  PROJECT = File.expand_path("../programs/manual", __dir__)
  # What a page may assume was recorded before.
  PROFILES = %w[profile old new old-1 old-2 new-1 new-2].map { "#{_1}.rbsight" }.freeze
  EXAMPLES = File.join(Workspace::ROOT, "docs/examples")
  TITLE = /\Arbsight \w+(?:, [\w ]+)?:/
  TABLE_HEADING = /\A *(?:[a-z%. ]+  )+[a-z ]+\z/
  TEXT_REPORT = /\A(?:bundle exec )?rbsight (?:report|diff)\b(?!.*(?:\||--open|-f (?!flat|graph|tree|annotate)))/

  Examples.all.reject(&:excuse).group_by(&:page).each do |page, examples|
    define_method(:"test_#{File.basename(page, ".md")}") do
      set_up_project
      examples.each do |example|
        next apply_fix(example.text) if example.language == :diff

        result = example.language == :ruby ? run_program(example.text) : run_command(example.text)

        assert_equal [0, []], [result.status, result.err.lines.grep(/\Arbsight: /)], "#{example.text}\n#{result.err}"
        assert_output_has_its_shape(example, result) if example.language == :sh
      end
    end
  end

  private

  def assert_output_has_its_shape(example, result)
    command = example.text.sub(/ +#.*/, "")
    assert_title_and_headings(example.shown, (result.out + result.err).lines, command)
    return unless command.match?(/\A(?:bundle exec )?rbsight /)

    file = command[/ (?:-o|>) ([^\s|]+)/, 1]
    return assert_operator(File.size(path(file)), :>, 0, command) if file && !file.end_with?("/") && file != "-"

    assert_match(/\Arbsight \w+.*: /, result.out, command) if command.match?(TEXT_REPORT)
  end

  # No figure or row is compared, as those depend on the machine. So do the columns of a comparison.
  def assert_title_and_headings(shown, printed, command)
    shown.filter_map { _1[TITLE] }.each { assert_includes printed.map { |line| line[TITLE] }, _1, command }
    return if command.match?(/\Arbsight (?:diff|compare) /)

    shown.grep(TABLE_HEADING).each { assert_includes printed.map(&:split), _1.split, command }
  end

  def apply_fix(diff)
    before, after = [/\A[ -]/, /\A[ +]/].map { |kept| diff.lines.grep(kept).map { _1[1..] }.join }
    files = Dir[path("*.rb")].select { File.exist?(File.join(EXAMPLES, File.basename(_1))) }
    file = files.find { File.read(_1).include?(before) }

    refute_nil file, "no example has these lines:\n#{before}"
    File.write(file, File.read(file).sub(before) { after })
  end

  def set_up_project
    FileUtils.cp_r(["#{PROJECT}/.", *Dir["#{EXAMPLES}/*"]], workspace.dir)
    write("invoices.rb", File.read(path("invoices.rb")).gsub("200_000", "2_000"))
    write("docs/examples/prices.rb", File.read(path("prices.rb")))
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

  def run_command(text)
    text = text.sub("rbsight compare ", "rbsight compare --max-time 2s ")
    workspace.run("bash", "-e", "-o", "pipefail", "-c", text, env:)
  end

  def run_program(text)
    contexts = ["-r./context", *("-r./in_a_test" if text.match?(/^(?:assert_|expect )/))]
    ruby(text, *contexts, env:)
  end
end
