# frozen_string_literal: true

require_relative "page_printers"
require_relative "text_printers"

module RubyProf
  # Several reports, as files in one folder.
  class MultiPrinter
    # Each report's printer and the ending of its file.
    REPORTS = { flat: [FlatPrinter, "flat.txt"], graph: [GraphPrinter, "graph.txt"],
                graph_html: [GraphHtmlPrinter, "graph.html"], stack: [CallStackPrinter, "stack.html"],
                flame_graph: [FlameGraphPrinter, "flame_graph.html"], call_info: [CallInfoPrinter, "call_tree.txt"],
                dot: [DotPrinter, "dot"], tree: [CallTreePrinter, nil] }.freeze
    ALIASES = { call_tree: :call_info, call_stack: :stack }.freeze
    private_constant :REPORTS, :ALIASES

    def self.needs_dir? = true

    def initialize(result, printers = %i[flat graph graph_html stack flame_graph])
      @result = result
      @reports = printers.map { ALIASES.fetch(_1, _1) }.uniq
      unknown = @reports - REPORTS.keys
      raise ArgumentError, "unknown printer #{unknown.first.inspect}; choose from #{REPORTS.keys}" if unknown.any?

      @path = "."
      @profile = "profile"
    end

    def print(path: ".", profile: "profile", **options)
      @path = path
      @profile = profile
      @reports.each { print_to(_1, options) }
      nil
    end

    REPORTS.each_key do |report|
      define_method(:"#{report}_report") { file_of(report) } # steep:ignore NoMethod
      define_method(:"print_to_#{report}") { |**options| print_to(report, options) } # steep:ignore NoMethod
    end

    private

    def file_of(report)
      ending = REPORTS.fetch(report).last
      File.join(@path, ending ? "#{@profile}.#{ending}" : "callgrind.out.#{Process.pid}")
    end

    def print_to(report, options)
      printer = REPORTS.fetch(report).first.new(@result)
      return printer.print(path: @path, **options) if printer.is_a?(CallTreePrinter)

      ReportFile.write(file_of(report)) { printer.print(_1, **options) }
    end
  end
end
