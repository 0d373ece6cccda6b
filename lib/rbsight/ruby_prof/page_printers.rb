# frozen_string_literal: true

require_relative "abstract_printer"
require_relative "report_file"

module RubyProf
  # A printer whose report is one of rbsight's own, with all threads together.
  module PagePrinting
    private

    def write(format, view, output = @output) = Pages.report(format, view).write(Pages::Output.new(output))

    def view(threads: @result.threads, methods: nil, least: 0, max_depth: nil, order: sort_method)
      require_relative "pages"
      tables = @result.__send__(:tables, threads, title: @options[:title] || @options[:application], max_depth:)
      labels = methods&.to_h { [_1.__send__(:identity).label, true] }
      Pages::View.new(tables, sort_method: order, labels:, min_percent: least)
    end

    def all_chosen = @result.threads.flat_map { chosen_methods(_1) }
  end
  private_constant :PagePrinting

  # The call graph as a page of links.
  class GraphHtmlPrinter < AbstractPrinter
    include PagePrinting

    def print_threads
      min_time = @options[:min_time] || (@options[:nonzero] ? 0.005 : 0)
      methods = all_chosen.select { _1.total_time >= min_time }
      view = view(methods:)
      Pages::GraphHtml.new(view, methods).write(Pages::Output.new(@output))
    end
  end

  # The call tree as a page.
  class CallStackPrinter < AbstractPrinter
    include PagePrinting

    def print_threads
      write(:"tree-html", view(least: [min_percent, @options[:threshold] || 0].max, max_depth: @max_depth))
    end
  end

  # rbsight's viewer, which has the flame graph.
  class FlameGraphPrinter < AbstractPrinter
    include PagePrinting

    def print_threads
      write(:html, view(least: min_percent, max_depth: @max_depth, order: :self_time))
    end
  end

  # The call graph for Graphviz.
  class DotPrinter < AbstractPrinter
    include PagePrinting

    def print_threads
      write(:dot, view(methods: all_chosen))
    end
  end

  # Files for KCachegrind: callgrind.out.PID for the first thread, and that name with a number for each other.
  class CallTreePrinter < AbstractPrinter
    include PagePrinting

    def self.needs_dir? = true

    attr_reader :path

    def print(path: ".", **options)
      @path = path
      super(nil, **options)
    end

    # KCachegrind would load the numbered files of an earlier profile together with these.
    def print_threads
      first = "callgrind.out.#{Process.pid}"
      Dir.children(path).grep(/\A#{Regexp.escape(first)}\.\d+\z/).each { File.delete(File.join(path, _1)) }
      @result.threads.each_with_index do |thread, index|
        view = view(threads: [thread], least: nil)
        ReportFile.write(File.join(path, index.zero? ? first : "#{first}.#{index}")) { write(:callgrind, view, _1) }
      end
    end
  end
end
