# frozen_string_literal: true

require_relative "../profile/debug_info"
require_relative "../profile/filter"
require_relative "view"
require_relative "text/breakdown"
require_relative "text/site_search"

module Rbsight
  # The report formats. Each is made from a View, and writes itself to an IO.
  module Report
    # Each format's file and class. Only the one that is asked for is loaded.
    FORMATS = {
      flat: %w[text/flat Text::Flat],
      graph: %w[text/graph Text::Graph],
      tree: %w[text/tree Text::Tree],
      annotate: %w[text/annotate Text::Annotate],
      sites: %w[text/sites Text::Sites],
      events: %w[text/event_list Text::EventList],
      slowest: %w[text/slowest Text::Slowest],
      waits: %w[text/wait_list Text::WaitList],
      requires: %w[text/require_tree Text::RequireTree],
      holders: %w[text/holder_list Text::HolderList],
      jit: %w[text/jit_list Text::JitList],
      asm: %w[text/asm Text::Asm],
      json: %w[json/document Json::Document],
      html: %w[html/page Html::Page],
      "graph-html": %w[html/graph_html Html::GraphHtml],
      "tree-html": %w[html/tree_html Html::TreeHtml],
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
        report = Text::Breakdown if options[:by] && report < Text::Base && report != load_format(:slowest)
        report = Text::SiteSearch if options.values_at(:target, :uncalled).any? && report < Text::Base
        report.new(View.new(Model::DebugInfo.resolve(tables), **report::DEFAULTS, **options.compact)).write(io)
      end

      def usual_format(tables) = tables.sites? ? :sites : :flat
      def named(format) = Recording::Suggestion.pick("format", format.to_s.tr("_", "-"), FORMATS.keys)

      def load_format(format)
        file, name = FORMATS.fetch(format)
        require_relative file
        name.split("::").reduce(Report) { |scope, part| scope.const_get(part, false) }
      end
    end
  end
end
