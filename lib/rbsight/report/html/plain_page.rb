# frozen_string_literal: true

require_relative "../text/base"
require_relative "markup"
require_relative "origin"
require_relative "summary"

module Rbsight
  module Report
    module Html
      # What the pages without JavaScript share. They have the figures of the text reports; a subclass gives its body.
      class PlainPage
        include Markup

        DEFAULTS = {}.freeze

        def initialize(view)
          @view = view
        end

        def write(io)
          summary = Summary.new(view)
          Output.bytes(io, page(summary.title, render("plain", summary:), styles: %w[theme plain]))
        end

        private

        attr_reader :view

        def tables = view.tables
        def note(text) = %(<p class="hint">#{escape(text)}</p>\n)
        def amount(number) = Units.amount(number, tables.unit)

        def figures
          @figures ||= [:total, :total_share, :own, (:total_running if view.leads_with_running?),
                        (:wait if tables.total("wait") * 200 > view.whole), (:calls if tables.metric?("calls"))].compact
        end

        def cell(row, figure)
          case figure
          when :total_share then Units.percent(row.total, view.whole)
          when :calls then Units.count(row.calls)
          else amount(row[figure])
          end
        end

        # Methods with their figures, in rows whose ids have a prefix. The block gives the id that a name links to.
        def method_table(rows, prefix)
          lines = rows.map do |row|
            %(<tr id="#{prefix}#{row.id}">#{cells(row, "td")}<td>#{method_name(row.id, yield(row.id))}\n)
          end
          "<table>#{table_head}#{lines.join}</table>\n"
        end

        def table_head = "<thead><tr>#{headings("th")}<th>method</thead>\n"
        def headings(tag) = figures.map { "<#{tag}>#{Text::Base::HEADINGS.fetch(_1)}</#{tag}>" }.join
        def cells(row, tag) = figures.map { "<#{tag}>#{cell(row, _1)}</#{tag}>" }.join

        def method_name(id, target)
          name, place, origin = (@names ||= {})[id] ||= describe(tables.functions[id])
          %(<i class="dot #{origin}"></i>#{target ? %(<a href="##{target}">#{name}</a>) : name}#{place})
        end

        def describe(function)
          place = Model::SourcePath.place(function.file, function.line) || function.library
          [escape(function.name), place && "<small>#{escape(place)}</small>", Origin.of(function)]
        end
      end
    end
  end
end
