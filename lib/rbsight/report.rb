# frozen_string_literal: true

require_relative "profile/filter"
require_relative "report/view"
require_relative "report/breakdown"
require_relative "report/site_search"

module Rbsight
  # The report formats. Each is made from a View, and writes itself to an IO.
  module Report
    # Each format's file and class. Only the one that is asked for is loaded.
    FORMATS = {
      flat: %w[report/flat Report::Flat],
      graph: %w[report/graph Report::Graph],
      tree: %w[report/tree Report::Tree],
      annotate: %w[report/annotate Report::Annotate],
      sites: %w[report/sites Report::Sites],
      asm: %w[report/asm Report::Asm],
      json: %w[report/json Report::Json],
      html: %w[report/html Report::Html],
      "graph-html": %w[report/graph_html Report::GraphHtml],
      "tree-html": %w[report/tree_html Report::TreeHtml],
      pprof: %w[export/pprof Export::Pprof],
      folded: %w[export/folded Export::Folded]
    }.freeze
    EXTENSIONS = { ".json" => :json, ".html" => :html, ".htm" => :html, ".pprof" => :pprof,
                   ".folded" => :folded }.freeze

    class << self
      def write(tables, format, io, **options)
        report = load_format(format ? named(format) : usual_format(tables))
        report = Breakdown if options[:by] && report < Text
        report = SiteSearch if options.values_at(:target, :uncalled).any? && report < Text
        report.new(View.new(tables, **report::DEFAULTS, **options.compact)).write(io)
      end

      def usual_format(tables) = tables.mode == :sites ? :sites : :flat
      def named(format) = Suggestion.pick("format", format.to_s.tr("_", "-"), FORMATS.keys)

      private

      def load_format(format)
        file, name = FORMATS.fetch(format)
        require_relative file
        name.split("::").reduce(Rbsight) { |scope, part| scope.const_get(part, false) }
      end
    end
  end
  private_constant :Report
end
