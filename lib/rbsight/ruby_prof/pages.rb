# frozen_string_literal: true

require_relative "../report/formats"
require_relative "../report/html/graph_html"

module Rbsight
  module ::RubyProf
    # rbsight's reports, under a printer's choice and order of methods.
    module Pages
      # Reports call #write, and ruby-prof asks only #<< of an output.
      class Output
        def initialize(target)
          @target = target
        end

        def write(*texts) = texts.each { @target << _1.to_s.dup }
      end

      # Lists only the methods that have one of `labels`, if those are given.
      class View < Report::View
        ORDERS = { total_time: :total, self_time: :self, wait_time: :wait, called: :calls,
                   children_time: :children }.freeze

        def initialize(tables, sort_method:, labels:, **options)
          super(tables, idle: true, **options)
          @order = ORDERS.fetch(sort_method)
          @unlisted = tables.functions.map { labels && !labels[_1.name] }
        end

        def function_rows = super.reject { @unlisted[_1.id] }
        def sort(_default) = @order
        def sorted(rows, key, &) = key == :children ? rows.sort_by { [_1.own + _1.wait - _1.total, _1.id] } : super
      end

      # The call graph, and under it what track_allocations found.
      class GraphHtml < Report::Html::GraphHtml
        def initialize(view, methods)
          super(view)
          @allocations = methods.flat_map { |method| method.allocations.map { [_1, method] } }
        end

        private

        def body
          return super if @allocations.empty?

          rows = @allocations.sort_by { |made, _| -made.count }.map do |made, method|
            "<tr><td>#{Report::Units.count(made.count)}<td>#{escape(made.klass_name)} in #{escape(method.full_name)}" \
              "<small>#{escape("#{made.source_file}:#{made.line}")}</small>\n"
          end
          "#{super}<h2>Allocations</h2><table><thead><tr><th>objects<th>class and place</thead>#{rows.join}</table>"
        end
      end

      def self.report(format, view) = Report.load_format(format).new(view)
    end
    private_constant :Pages
  end
end
