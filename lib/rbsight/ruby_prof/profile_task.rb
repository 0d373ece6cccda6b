# frozen_string_literal: true

require "rake/testtask"

module RubyProf
  # A Rake task that profiles each test file by itself, and writes a report for each into `output_dir`.
  class ProfileTask < Rake::TestTask
    COMMAND = File.expand_path("../../../exe/rbsight", __dir__)
    ENDINGS = { "graph_html" => ".html", "call_stack" => ".html", "flame_graph" => ".html", "dot" => ".dot",
                "call_tree" => "", "multi" => "" }.freeze
    private_constant :COMMAND, :ENDINGS

    attr_accessor :output_dir, :printer, :min_percent

    def initialize(name = :profile)
      @output_dir = "profile"
      @printer = :flat
      @min_percent = 0
      super
    end

    def output_directory = File.expand_path(output_dir)
    def create_output_directory = FileUtils.mkdir_p(output_directory)
    def clean_output_directory = FileUtils.rm_f(Dir.glob("*", base: output_directory).map { report_path(_1) })

    def define
      desc "Profile tests#{" for #{name}" unless name == :profile}"
      task(name, []) { file_list.each { run_script(_1) } }
      self
    end

    # A failing test still leaves its report, and the other files still run.
    def run_script(script)
      ending = ENDINGS.fetch(printer.to_s, ".txt")
      output = report_path("#{File.basename(script, ".*")}#{ending}")
      FileUtils.mkdir_p(ending.empty? ? output : output_directory)
      load_path = [*libs.map { File.expand_path(_1) }, *ENV.fetch("RUBYLIB", nil)].join(File::PATH_SEPARATOR)
      system({ "RUBYLIB" => load_path }, RbConfig.ruby, COMMAND, "ruby-prof", "--printer=#{printer}",
             "--min_percent=#{min_percent}", "--file=#{output}", script, "--", *options_of_scripts)
    end

    private

    def report_path(name) = File.join(output_directory, name)
    def options_of_scripts = ENV.fetch("OPTIONS") { Array(options).join(" ") }.split
  end
end
