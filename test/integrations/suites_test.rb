# frozen_string_literal: true

require_relative "../sample/sample_case"

class SuitesTest < SampleCase
  MINITEST = <<~RUBY
    gem "minitest", "~> 5.0"
    require "minitest/autorun"
    require "minitest/mock"
    class Minitest::Test
      alias run_before run
      def run = run_before
    end
    class Checks < Minitest::Test
      def prepare = nil
      def setup = prepare
      def work = nil
      def test_slow = 3.times { work }
      def test_mock = Minitest::Mock.new.expect(:a, 1).verify
    end
    describe("A cart") { it("adds up") { raise "boom" } }
    p Minitest::Test.ancestors.first(3)
  RUBY
  RSPEC = <<~RUBY
    require "rspec/autorun"
    def work = nil
    RSpec.describe "A cart" do
      context("when empty") { it("is free") { work } }
      it { raise "boom" }
    end
  RUBY

  def test_minitest
    profile = same_as_unprofiled(MINITEST, "--seed", "1")

    assert_equal({ "Checks#test_slow" => 1, "Checks#test_mock" => 1, "A cart#test_0001_adds up" => 1 },
                 counts(profile, "test"))
    assert_equal({ "Checks" => 2, "A cart" => 1 }, counts(profile, "suite"))
    assert_calls({ "Checks#work" => 3, "Checks#prepare" => 1 }, profile, label: { test: "Checks#test_slow" })
    assert_empty json(profile).names.grep(/Rbsight|UnboundMethod#bind\z/)
    assert(by_path(profile).keys.any?(/Minitest::Test#run > Minitest::Test#run > Minitest::/))
  end

  def test_rspec
    profile = same_as_unprofiled(RSPEC)

    assert_equal({ "A cart when empty is free" => 1, "A cart at ./program.rb:5" => 1 }, counts(profile, "test"))
    assert_calls({ "Object#work" => 1 }, profile, label: { suite: "A cart" })
  end

  def test_the_plug_ins_label_without_the_command
    { "minitest" => MINITEST, "rspec" => RSPEC }.each do |name, source|
      ruby(<<~RUBY)
        require "rbsight"
        Rbsight.start
        at_exit { Rbsight.stop.save("profile.rbsight") }
        #{source}require "rbsight/#{name}"
      RUBY

      assert_includes counts(saved, "suite").keys, "A cart"
    end
  end

  def test_the_program_may_have_another_copy_of_rbsight
    FileUtils.cp_r(Workspace::LIB, path("copy"))
    source = %w[rbsight rbsight/minitest rbsight/rack].map { "require #{_1.inspect}" }.join("\n")
    result = rbsight("record", "-q", "--", *Workspace::RUBY, "-w", "-Icopy", "-e", "#{source}; p Rbsight::Profile")

    assert_equal "", assert_success(result).err
  end

  def test_it_can_be_switched_off
    record(RSPEC, "--no-integrations", mode: :sample)

    assert_refused rbsight("report", "--by", "test"), /unknown label "test"/, status: 2
  end

  def test_nothing_is_loaded_for_a_program_without_frameworks
    assert_equal "[]\n", output_of(<<~RUBY)
      module Rails; Engine = 1; end
      class Job; end
      p $LOADED_FEATURES.grep(%r{rbsight/integrations/(?!integrations)})
    RUBY
  end

  def test_the_rake_task_profiles_another_with_its_children
    write("Rakefile", <<~'RUBY')
      require "rbsight/rake"
      task(:seed, [:count]) { |_, given| ruby("-e", "def row = nil; #{given[:count]}.times { row }; exit 3") }
    RUBY
    rake = write("rake", "require 'rake'; Rake.application.run")
    result = workspace.ruby(rake, "rbsight[seed,4]",
                            env: { "RBSIGHT_MODE" => "trace", "RBSIGHT_C_CALLS" => "0", "RUBYLIB" => Workspace::LIB })

    assert_equal 1, result.status
    assert_calls({ "Object#row" => 4, "Integer#+" => 0 }, saved)
  end

  private

  def counts(profile, key) = json(profile, by: key).counts

  def same_as_unprofiled(source, *arguments)
    command = [*Workspace::RUBY, "-w", write("program.rb", source), *arguments]
    results = [workspace.run(*command), rbsight("record", "-q", "--mode", "trace", "--no-c-calls", "--", *command)]

    assert_equal(*results.map { [_1.out.sub(/^Finished in.*/, ""), _1.err, _1.status] })
    saved
  end
end
