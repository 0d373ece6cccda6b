# frozen_string_literal: true

require "test_helper"

# The real ruby-prof is the oracle: each script must print the same under both.
class RealGemCheck < TestCase
  GEMS = { "GEM_PATH" => "#{ENV.fetch("RUBY_PROF_GEMS")}:" }.freeze
  PROGRAMS = File.join(Workspace::ROOT, "test/programs/ruby_prof")

  def real(*arguments) = workspace.run(*Workspace::RUBY, *arguments, env: GEMS)
  def real_command = Dir[File.join(ENV.fetch("RUBY_PROF_GEMS"), "gems/ruby-prof-2*/bin/ruby-prof")].max

  %w[results control threads allocations printers].each do |name|
    define_method(:"test_#{name}") do
      script = File.join(PROGRAMS, "#{name}.rb")
      expected = assert_success(real(script)).out

      assert_operator expected.lines.size, :>, 5
      assert_equal expected, assert_success(workspace.ruby("-rrbsight/ruby_prof", script, env: GEMS)).out
    end
  end

  def test_every_public_class_and_method_is_there
    listing = <<~'RUBY'
      require "ruby-prof"
      %i[Profile Thread MethodInfo CallTree CallTrees CallTreeVisitor Measurement Allocation MultiPrinter].each do |name|
        puts RubyProf.const_get(name).instance_methods.grep_v(/\A_/).map { "#{name}##{_1}" }
      end
      puts RubyProf.constants.grep(/Printer\z|\A[A-Z_]+\z/)
    RUBY

    assert_empty real("-e", listing).out.lines - workspace.ruby("-rrbsight/ruby_prof", "-e", listing).out.lines
  end

  def test_the_command
    write("job.rb", "class Job\n def run = 3.times { step }\n def step = 1\nend\nJob.new.run\np ARGV, $early\nexit 4\n")
    flags = %w[-p flat_with_line_numbers -s se --mode=proc --exclude=Integer#times
               -E $early=:set -f out.txt job.rb -- -x]
    theirs, ours = [-> { real(real_command, *flags) }, -> { rbsight("ruby-prof", *flags) }].map do |command|
      result = command.call
      report = File.read(path("out.txt"))
      counts = report.scan(/(\d+) +((?:Job|Integer)#\S+)/).sort
      [result.out, result.status, report.scan(/^(?:Measure Mode|Sort by).*/), counts]
    end

    assert_equal theirs, ours
  end

  def test_the_command_takes_every_flag
    flags = ->(help) { help.scan(/(?<=\s)--?[a-zA-Z][\w-]*/).uniq }

    assert_empty flags.call(real(real_command, "--help").out) - flags.call(rbsight("ruby-prof", "--help").out) -
                 ["-script-command-line-options"]
  end

  def test_the_layer_refuses_to_mix_with_the_gem
    result = workspace.ruby("-rruby-prof", "-rrbsight/ruby_prof", "-e", "", env: GEMS)

    assert_match(/ruby-prof is already loaded/, result.err)
  end
end
