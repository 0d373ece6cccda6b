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
      events: %w[report/event_list Report::EventList],
      asm: %w[report/asm Report::Asm],
      json: %w[report/json Report::Json],
      html: %w[viewer/html Viewer::Html],
      "graph-html": %w[viewer/graph_html Viewer::GraphHtml],
      "tree-html": %w[viewer/tree_html Viewer::TreeHtml],
      pprof: %w[export/pprof Export::Pprof],
      speedscope: %w[export/speedscope Export::Speedscope],
      firefox: %w[export/firefox Export::Firefox],
      callgrind: %w[export/callgrind Export::Callgrind],
      folded: %w[export/folded Export::Folded],
      dot: %w[export/dot Export::Dot]
    }.freeze
    # The longest ending that a file's name has picks its format.
    EXTENSIONS = {
      ".json" => :json, ".html" => :html, ".htm" => :html, ".pprof" => :pprof, ".pprof.gz" => :pprof,
      ".pb.gz" => :pprof, ".speedscope" => :speedscope, ".speedscope.json" => :speedscope, ".firefox" => :firefox,
      ".firefox.json" => :firefox, ".callgrind" => :callgrind, ".folded" => :folded, ".collapsed" => :folded,
      ".dot" => :dot, ".gv" => :dot
    }.freeze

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
